"""What the gateway says when the profile has not chosen its own words."""

import re
from collections.abc import Mapping
from typing import Any

from haanji.pipeline.actions.context import Text, in_language
from haanji.pipeline.actions.policy import Guardrail, Policy

_DEFAULTS: dict[str, Text] = {
    "blocked": {"en": "Sorry, I cannot do that.", "hi": "माफ़ कीजिए, यह नहीं हो सकता।"},
    "failed": {
        "en": "Sorry, something went wrong on our side, and I could not complete that.",
        "hi": "माफ़ कीजिए, हमारी तरफ़ कुछ गड़बड़ हुई और यह पूरा नहीं हो पाया।",
    },
    "approval": {
        "en": "That needs approval, so I have sent it for review.",
        "hi": "इसके लिए मंज़ूरी चाहिए, इसलिए मैंने इसे आगे भेज दिया है।",
    },
    "question": {"en": "Please tell me the {name}.", "hi": "कृपया {name} बताइए।"},
    "again": {"en": "Sorry, I did not catch that.", "hi": "माफ़ कीजिए, बात समझ नहीं आई।"},
    "declined": {"en": "All right, I have not done that.", "hi": "ठीक है, मैंने यह नहीं किया।"},
    Guardrail.CONFIRMATION_REQUIRED: {
        "en": "Shall I go ahead and {action}? Please say yes or no.",
        "hi": "क्या मैं आगे बढ़ूँ और {action} कर दूँ? कृपया हाँ या नहीं कहिए।",
    },
    Guardrail.UNKNOWN_CALLER: {
        "en": "Sorry, this number is not registered with us, so I cannot do that.",
        "hi": "माफ़ कीजिए, यह नंबर हमारे पास दर्ज नहीं है, इसलिए यह नहीं हो सकता।",
    },
    Guardrail.DUPLICATE_REQUEST: {
        "en": "I already have that request, so I have not made a second one.",
        "hi": "यह अनुरोध पहले से दर्ज है, इसलिए मैंने दूसरा नहीं बनाया।",
    },
    Guardrail.EXTRACTION_FAILED: {
        "en": "Sorry, I did not follow that. What do you need?",
        "hi": "माफ़ कीजिए, बात समझ नहीं आई। आपको क्या चाहिए?",
    },
    Guardrail.IDENTITY_REQUIRED: {
        "en": "I need to check who you are first.",
        "hi": "पहले मुझे आपकी पहचान जाँचनी होगी।",
    },
    Guardrail.IDENTITY_FAILED: {
        "en": "That does not match our records.",
        "hi": "यह हमारे रिकॉर्ड से मेल नहीं खाता।",
    },
    Guardrail.IDENTITY_LOCKED: {
        "en": "There have been too many wrong tries, so I cannot check who you are for now.",
        "hi": "कई बार गलत जानकारी दी गई है, इसलिए अभी पहचान की जाँच नहीं हो सकती।",
    },
}


def filled(text: Text, lang: str, values: Mapping[str, Any]) -> str:
    """Fill `{name}` in one pass, so that a caller's words are never read as a template."""

    def value(found: re.Match[str]) -> str:
        given = values.get(found[1])
        return f"{given:.15g}" if isinstance(given, float) else "" if given is None else str(given)

    return re.sub(r"\{(\w+)\}", value, in_language(text, lang))


def message(policy: Policy, lang: str, *names: str | None, values: Mapping[str, Any] | None = None) -> str:
    """The first of `names` that has any words, preferring the profile's."""
    texts = (policy.messages.get(name) or _DEFAULTS.get(name) for name in names if name)
    return filled(next((text for text in texts if text), ""), lang, values or {})


def question(policy: Policy, lang: str, name: str) -> str:
    return filled(policy.questions.get(name) or _DEFAULTS["question"], lang, {"name": name.replace("_", " ")})
