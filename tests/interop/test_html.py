"""Real Arm NN's report, in a real browser."""

import pytest

from tests.conformance.reports.browser import chromium, fits_its_width, opened, shown_ids
from tests.support import pipeprof

pytestmark = pytest.mark.interop


def test_arm_nns_report_can_be_filtered_and_unfolded(private_network, armnn_adapter, tmp_path):
    path = tmp_path / "armnn.html"
    only = [f"--only={id_}" for id_ in ("T-HANGUP", "T-SEL-DISTINCT", "T-ACK-REPEAT")]
    options = ["--driven", "--examples", 0, *only, "--html", path]
    ran = pipeprof("test", "target", *options, "--", armnn_adapter, prefix=private_network)
    assert ran.returncode == 1, ran.stdout + ran.stderr
    with chromium() as browser:
        for width in (1280, 360):
            with opened(browser, path, width) as page:
                assert "Armnn 22.0" in page.inner_text("header")
                page.select_option("[name=verdict]", "violated")
                assert shown_ids(page) == ["T-HANGUP", "T-SEL-DISTINCT"]
                page.fill("[name=text]", "t-sel-distinct")
                assert shown_ids(page) == ["T-SEL-DISTINCT"]

                finding = page.locator("#T-SEL-DISTINCT .finding").first
                assert not finding.locator(".sequence").is_visible()
                finding.locator("summary").click()
                assert "uids [0, 0]" in finding.locator(".sequence .marked").inner_text()
                assert finding.locator(".dump mark").first.is_visible()
                assert finding.locator(".steps li").first.inner_text() == "send ack"
                assert finding.locator(".command").inner_text().startswith("pipeprof test target")
                assert page.is_visible(".coverage")
                assert fits_its_width(page)
