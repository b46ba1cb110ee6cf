from tests.governance.rules.steps import context, live_rule


def test_when_not_all_rules_fit_the_high_risk_and_the_subjects_own_stay_and_the_cut_is_counted(acme):
    bot = acme.bot
    for number in range(12):
        live_rule(
            acme, f"Mention the long and winding history of warehouse {number} whenever it is of any use."
        )
    last = [
        live_rule(acme, "Name the source.", risk="high"),
        live_rule(acme, "Answer in French.", subject="zoe"),
    ]
    served = context(bot, "zoe", budget=300)
    assert [rule["id"] for rule in served["rules"][-2:]] == [rule["id"] for rule in last]
    assert served["rules_cut"] == 14 - len(served["rules"]) > 0
