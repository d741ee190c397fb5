"""What judging either role involves: transcripts, observations, the policy and the report."""
