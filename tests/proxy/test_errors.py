from foundation.spaces.scope import SpaceErased
from memwarden.proxy.errors import error_response


def test_a_client_is_told_not_to_resend_the_history_of_a_subject_erased_meanwhile():
    response = error_response(SpaceErased())

    assert (response.status_code, response.headers["x-should-retry"]) == (409, "false")
