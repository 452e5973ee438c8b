"""Bullet gives no verdict on a soil that gives way."""

import tumbledown


def test_a_bank_that_gives_way_is_warned_of_and_has_no_verdict(tmp_path):
    bank = tumbledown.Assembly()
    bank.soil("earth", [(0, 0), (1, 0), (1, 1), (0, 1)], 0, 1, size_m=0.25, material="loose-rubble")
    rain = {"kind": "rain", "match": "*", "depth_m": 1, "remaining": 0, "over_s": 0.05}
    keys = {"engine": "bullet", "event": [rain], "seconds": 0.4, "search": {"prepare": False}}
    summary = tumbledown.run(bank, tmp_path, report=False, **keys).summary
    assert "cannot carry a soil" in summary["engine_warnings"][0]
    assert summary["verdict"] == "inconclusive"
    assert "joints in soil broke" in summary["reason"]
