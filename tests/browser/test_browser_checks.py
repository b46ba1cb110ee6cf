def test_a_person_signs_in_and_a_script_error_is_noticed(acme, sign_in, browser_faults):
    page = sign_in(acme.admin.user.username)
    with page.expect_console_message():
        page.evaluate("console.error('broken')")

    assert [fault.split()[0] for fault in browser_faults] == ["broken"]
    browser_faults.clear()
