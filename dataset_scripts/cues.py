"""English and Chinese cue words.

They filter generated data and make up the cue baseline: no model uses them.
"""

import re


def _any_of(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.IGNORECASE)


_THE_REPORT = (
    r"(?:the|that|this|such|those|these) (?:report|claim|rumou?r|allegation|story|speculation|account)s?",
    r"[该該述一关關此](?:消息|[报報][道導]|[传傳][闻聞]|[说說]法|指控)",
)

VERDICT = _any_of(
    r"den(?:y|ie|ial)\w*|refut\w+|debunk\w*|dismiss\w*|disput\w+|disprov\w+|retract\w*|rebut\w*|hoax\w*"
    r"|fake\w*|false\w*|untrue|true|truth|unfounded|groundless|baseless|fabricat\w+|bogus|nonsense|spoof"
    r"|(?:in)?accurate|incorrect|wrong|satir\w+|prank|myth|(?:un)?confirm\w*|(?:un)?verif\w+|admit\w*"
    r"|acknowledg\w+|corroborat\w+|no such|no evidence|not the case|never happened|turn(?:s|ed) out"
    r"|(?:no|to) comment|correction|fiction|made (?:it )?up|doubt\w*|s[ck]eptic\w*"
    rf"|{_THE_REPORT[0]}",
    r"否[认認]|[辟闢][谣謠]|不[实實]|[属屬][实實]|[谣謠][言传傳]|造[谣謠]|[证證][实實伪偽]|[确確承][认認]|澄清"
    r"|[驳駁]斥|[虚虛]假|假消息|捏造|杜撰|[无無]稽|子[虚虛]|[无無]中生有|[此其]事|[误誤][传傳读讀报報]|置[评評]"
    rf"|回[应應]|[质質存怀懷]疑|{_THE_REPORT[1]}",
)
"""A verdict on a report, which often does not repeat the event."""

NEGATION = _any_of(
    r"not|no|never|none|neither|nor|cannot|\w+n['’]t|den(?:y|ie|ial)\w*|refus\w+|reject\w*|fail\w*|cancel\w*"
    r"|(?:call|rul)\w+ (?:\w+ )?(?:off|out)|scrap\w*|abandon\w*|shelv\w+|withdr\w+|prevent\w*|avert\w*"
    r"|veto\w*|debunk\w*|dismiss\w*|hoax\w*|fake|false|untrue|unfounded|groundless",
    r"不|[没沒]|未|[无無]|[并並]非|否[认認决決]|拒[绝絕]|取消|叫停|放[弃棄]|告吹|失[败敗]|[辟闢][谣謠]|[驳駁]回|撤[回销銷]",
)

HEDGE = _any_of(
    r"may|might|could|(?:un)?likely|possibl\w+|probabl\w+|perhaps|expect\w*|plan(?:s|ned|ning)?|consider(?:s|ing)"
    r"|mull\w*|suspect\w*|alleg\w+|reportedly|rumou?r\w*|unconfirmed|unverified|purport\w*|supposedly"
    r"|apparently|appear(?:s|ed)|seem\w*|believed|claim\w*|(?:is|are) said|sources|speculat\w+",
    r"可能|或[将將许許]|也[许許]|有望|[预預][计計]|[计計][划劃]|[拟擬]|考[虑慮]|疑似|涉嫌|[据據][传傳称稱说說]|[网網相][传傳]"
    r"|[传傳][闻聞言]|估[计計]|恐怕|打算|未必",
)
