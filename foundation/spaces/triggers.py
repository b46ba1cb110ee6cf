import pgtrigger

ERASED_SQLSTATE = "MW410"


def live_space_only() -> pgtrigger.Trigger:
    """The lock makes an erasure wait for the insert, or the insert see the erasure."""
    return pgtrigger.Trigger(
        name="live_space_only",
        when=pgtrigger.Before,
        operation=pgtrigger.Insert,
        condition=pgtrigger.Condition("NEW.space_id IS NOT NULL"),
        func=f"""
            PERFORM 1 FROM spaces_space
            WHERE id = NEW.space_id AND tenant_id = NEW.tenant_id AND erased_at IS NULL FOR KEY SHARE;
            IF NOT FOUND THEN
                RAISE EXCEPTION 'the space is erased' USING ERRCODE = '{ERASED_SQLSTATE}';
            END IF;
            RETURN NEW;
        """,
    )
