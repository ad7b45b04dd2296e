import pytest
from pydantic import ValidationError

from haanji.telephony.sip.settings import PRESETS, SipSettings, TrunkSettings


@pytest.mark.parametrize(
    ("given", "uri", "srtp"),
    [
        ({"uri": " ABC.sip.vobiz.ai "}, "sip:abc.sip.vobiz.ai", False),
        ({"uri": "sips:x.pstn.twilio.com", "preset": "Twilio"}, "sips:x.pstn.twilio.com", True),
        ({"uri": "sip:pbx;transport=TLS", "srtp": False}, "sip:pbx;transport=TLS", False),
        ({"uri": "edge.example", "preset": "exotel"}, "sip:edge.example:5070;transport=tcp", False),
        ({"uri": "sips:edge.example", "preset": "exotel"}, "sip:edge.example:443;transport=tls", True),
        ({"preset": "telnyx"}, "sip:sip.telnyx.com", False),
    ],
)
def test_presets_and_forms_of_address(given, uri, srtp):
    trunk = TrunkSettings(**given)
    assert (trunk.uri, trunk.srtp) == (uri, srtp)


@pytest.mark.parametrize("preset", PRESETS)
def test_own_settings_win_over_a_preset(preset):
    assert TrunkSettings(preset=preset, uri="sip:h", max_calls=77).max_calls == 77


def test_numbers_as_people_type_them():
    trunk = TrunkSettings(uri="h", caller_id="+91 80 4000-0000", prefixes="91, +977", username=1001)
    assert (trunk.caller_id, trunk.prefixes, trunk.username) == ("+918040000000", ("+91", "+977"), "1001")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"uri": "https://carrier.example"}, "not a SIP address"),
        ({"uri": "sip:me:hunter2@h"}, "only the host"),
        ({"uri": "sip:h;transport=ws"}, "udp, tcp or tls"),
        ({"password": "hunter2"}, "needs a username"),
        ({"register": True}, "needs a username"),
        ({"username": "a\r\nb"}, "username"),
        ({"inbound_username": "a"}, "go together"),
        ({"caller_id": "shop"}, "must be digits"),
    ],
)
def test_mistakes_are_named_without_showing_secrets(given, cause):
    with pytest.raises(ValidationError, match=cause) as error:
        TrunkSettings(**{"uri": "sip:h", **given})
    assert "hunter2" not in str(error.value)


def test_the_rtp_range_is_checked():
    assert SipSettings(rtp_ports="10000 - 10100").rtp_range == (10000, 10100)
    with pytest.raises(ValidationError, match="range"):
        SipSettings(rtp_ports="20000-10000")
