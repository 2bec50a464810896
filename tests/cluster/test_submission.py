from unittest.mock import Mock

import pytest

from pagemill.cluster.submission import submit


def test_a_job_is_submitted_again_until_a_new_cluster_has_its_agent():
    no_agent = RuntimeError("Request failed with status code 500:\nNo available agent to submit job.")
    client = Mock(**{"submit_job.side_effect": [no_agent, "job-1"]})

    assert submit(client, [], {}, {}) == "job-1"


def test_any_other_failure_is_not_retried():
    client = Mock(**{"submit_job.side_effect": [RuntimeError("status code 400"), "job-1"]})

    with pytest.raises(RuntimeError, match="400"):
        submit(client, [], {}, {})
