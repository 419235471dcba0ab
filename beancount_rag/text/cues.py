"""Single words that settle a point which no head is trained on."""

from __future__ import annotations

import re

_CUES = {
    # Money changing hands, as against a bill being written.
    "paid": r"pa(?:id|y|ys|yments?)|settled?|(?:be|ge)?zahl\w+|pay[ée]\w*|paiements?|r[ée]gl[ée]\w*"
    r"|pag[aoóu]\w*|cobr\w+|پرداخت\w*|付|还|還",
    "received": r"receiv\w+|came in|collect\w+|erhalten|eingegangen|re[çc]u\w*|encaiss\w+|recib\w+"
    r"|دریافت\w*|收到",
    "overdue": r"overdue|past (?:\w+ )?due|überfällig\w*|en retard|vencid[oa]s?|معوق\w*|逾期",
    "units": r"shares|units|coins|anteile|stück|aktien|parts|actions|acciones|participaciones"
    r"|سهم|股",
    "median": r"median\w*|m[ée]diane?|میانه|中位数",
    "invoice": r"invoices?|bills?|rechnung\w*|factur[ae]s?|فاکتور|发票|發票|账单|帳單",
    "bought": r"b(?:uy|ought)|purchased?|(?:ge)?kauf\w*|achet\w+|compr[aéeo]\w*|خرید\w*|买|買",
    "sold": r"s(?:ell|old|ales?)|verkauf\w*|vend\w+|ventes?|فروخت\w*|卖|賣",
    "price": r"prices?|quotes?|cours|kurs\w*|precios?|cotizaci\w+|قیمت|价格|價格|股价|净值",
    "worth": r"worth|value[ds]?|wert|vau[tx]|valent|valeur|val(?:en?|or)"
    r"|ارزش|值多少|市值|价值|價值",
    "versus": r"vs|versus|compared?|verglichen|comparad[oa]|comparé|对比|相比",
    # What something costs these days, as against what it has cost on average or month by month.
    "monthly rate": r"(?:do|does|is|what'?s|am|are)\b.*\b(?:a|per|each|every) month"
    r"|al mes|par mois|(?:pro|im) Monat",
    "averaged": r"average\w*|avg|mean|typical\w*|usual\w*|\w*schnitt\w*|moyenne?|media|promedio",
    "all time": r"all[ -]time|ever|overall|in total|insgesamt|jemals|au total|en total|有史以来",
    "deducted": r"after|less|minus|net of|deducting|nach|abzüglich"
    r"|après|moins|menos|después|扣除|减",
    "excluding": r"excluding|excl|except|without|außer|ausser|ohne|sauf|hors|excepto|salvo",
    "including": r"including|incl|inklusive|y compris|incluyendo|包括",
    "trip": r"trips?|holidays?|vacations?|\w*reise|urlaub|voyages?|séjours?|viajes?|旅行|之行|سفر",
    "there": r"there|dort|là-bas|allí|那里",
    "least": r"least|cheapest|lowest|quietest|leanest|wenigsten|günstigste\w*|le moins|最少",
    "earned": r"earn\w*|income|revenue|sales|verdien\w+|gagn\w+|gan[éeóo]|收入|赚",
    "spent": r"spen[dt]\w*|expensive|priciest|costliest|dearest|cheapest|ausge\w+|teuerste\w*|花",
    # The reader has no label for these.
    "moved": r"grew|grown|rose|risen|fell|fallen|(?:in|de)creased|dropped"
    r"|(?:went|gone) (?:up|down)",
    "shifted": r"(?:day|week|month|quarter|year) (?:before|after|following|prior to)",
    "runner-up": r"(?:second|third|2nd|3rd|next)[ -](?:\w+est|most|least|last|to last)",
    "fiscal": r"fiscal|financial year|FY|gesch[aä]ftsjahr\w*|exercices?|ejercicios?|مالی|财年|財年",
    "narrowing": r"only|just|of (?:that|those|it|them|which|this|these)|nur|davon|seulement"
    r"|uniquement|dont|s[oó]lo|de eso|فقط|ازش|只|仅|僅|其中",
    "refers back": r"it|that|those|them|these|there|they|davon|das|dort|ça|cela|eso|esos|allí"
    r"|اون|آن|那|它|这些|其中",
}
# Neither "the last few", "the biggest bills" nor "the latest on" is one entry.
_ONE = r"(?! (?:\d|few|two|three|four|five|on|with|about)\b| (?:\S+ )*\w+[^\Ws]s\W*$)"
_PICKS = {
    "last": rf"(?:last|latest|most recent|letzte[rsn]?|derni(?:er|ère)|últim[oa]|آخرین){_ONE}"
    r"|最[后後近]一",
    "first": rf"(?:first|earliest|erste[rsn]?|premi(?:er|ère)|primer[oa]?|اولین){_ONE}|第一",
    "largest": rf"(?:largest|biggest|größte[rsn]?|plus gros(?:se)?|mayor|بزرگ.?ترین){_ONE}|最大",
}
# Chinese has no word boundaries, so only other letters may not touch a cue.
_LETTER = r"(?-i:[^\W\d\u3400-\u9fff])"
_PATTERNS = {
    name: re.compile(rf"(?<!{_LETTER})(?:{words})(?!{_LETTER})", re.IGNORECASE)
    for name, words in (_CUES | _PICKS).items()
}


def cues(text: str) -> frozenset[str]:
    return frozenset(name for name in _CUES if _PATTERNS[name].search(text))


def singled_out(masked: str) -> str | None:
    """Which one entry an open question is about. Its dates are masked: "last May" picks none."""
    return next((name for name in _PICKS if _PATTERNS[name].search(masked)), None)
