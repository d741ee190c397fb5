"""The parts of judging that both roles share: transcripts, observations, policy and report."""
