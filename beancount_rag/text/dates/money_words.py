"""The words that make a number an amount. The date reader needs them to leave it alone."""

from __future__ import annotations

from babel.numbers import list_currencies

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD"
_PESOS = "MXN ARS CLP COP"
# A name, by the codes it can stand for.
_CURRENCY_NAMES = {
    f"{_DOLLARS} {_PESOS}": "$",
    _DOLLARS: "dollar, dollars, buck, bucks, dólar, dólares, دلار",
    f"{_PESOS} PHP": "peso, pesos",
    "USD": "us$, us dollar, us dollars, us-dollar, american dollars, 美元, 美金, دلار آمریکا",
    "CAD": "c$, ca$, canadian dollar, canadian dollars, 加元, 加币, دلار کانادا",
    "AUD": "a$, au$, australian dollar, australian dollars, 澳元, 澳币",
    "HKD": "hk$, hong kong dollars, 港币, 港元",
    "SGD": "s$, singapore dollars, 新加坡元",
    "TWD": "nt$, ntd, taiwan dollars, 台币, 新台币",
    "EUR": "€, euro, euros, 欧元, یورو",
    "GBP": "£, pound, pounds, quid, sterling, pfund, libras, livres sterling, 英镑, پوند",
    "CHF": "franc, francs, swiss francs, franken, francos, 瑞士法郎, 瑞郎, فرانک",
    "JPY": "yen, yens, yenes, 円, 日元, 日圆, 日币, ین",
    "CNY": "yuan, rmb, renminbi, 人民币, 元人民币, یوان",
    "CNY JPY": "¥",
    "CNY TWD HKD": "元, 块, 块钱, 圆",
    "INR": "₹, rupee, rupees, 卢比, روپیه",
    "KRW": "₩, 韩元, 韓元",
    "BRL": "r$, reais",
    "SEK NOK DKK": "kr, kronor, kroner, kronen",
    "IRR": "rial, rials, ریال",
    "IRT TMN TOMAN": "toman, tomans, تومان, تومن",
    "BTC": "₿, bitcoin, bitcoins, 比特币, بیت کوین",
}
_COMMON_CODES = (
    f"{_DOLLARS} MXN EUR GBP CHF JPY CNY INR KRW BRL SEK NOK DKK PLN CZK IRR IRT BTC ETH"
)
ISO_CODES = frozenset(list_currencies())
#: The codes that a name or a symbol can stand for.
CODES_NAMED = {
    name: codes.split() for codes, names in _CURRENCY_NAMES.items() for name in names.split(", ")
}

MONEY_WORDS = {
    **{f"currency:{codes}": names for codes, names in _CURRENCY_NAMES.items()},
    **{f"code:{code}": code for code in _COMMON_CODES.split()},
    "limit:>": """>, over, above, more than, greater than, larger than, bigger than, higher than,
        exceeding, exceeds, exceed, exceeded, in excess of, north of, über, ueber, mehr als,
        größer als, höher als, teurer als, plus de, plus que, au-dessus de, supérieur à,
        supérieure à, supérieurs à, supérieures à, dépassant, más de, por encima de, mayor a,
        mayor de, mayor que, mayores a, mayores de, mayores que, superior a, superiores a,
        超过, 大于, 高于, 多于, 超出, بیش از, بیشتر از, بالای, بالاتر از, بزرگتر از""",
    "limit:>=": """>=, ≥, at least, no less than, not less than, minimum, minimum of, mindestens,
        ab, au moins, d'au moins, à partir de, al menos, por lo menos, como mínimo, 至少, 不少于,
        不低于, 不小于, 大于等于, حداقل, دست کم""",
    "limit:<": """<, under, below, less than, smaller than, lower than, cheaper than, unter,
        weniger als, kleiner als, moins de, moins que, en dessous de, inférieur à, inférieure à,
        inférieurs à, inférieures à, menos de, por debajo de, menor a, menor de, menor que,
        menores a, menores de, menores que, inferior a, inferiores a, 低于, 小于, 少于, 不到, 不足,
        不满, کمتر از, زیر, پایین تر از""",
    "limit:<=": """<=, ≤, at most, up to, no more than, not more than, not over, not exceeding,
        maximum, maximum of, max, höchstens, maximal, bis, bis zu, nicht mehr als, au plus,
        jusqu'à, pas plus de, como máximo, hasta, no más de, 不超过, 最多, 至多, 不高于, 不大于,
        小于等于, حداکثر""",
    "limit:=": """=, exactly, precisely, equal to, genau, exakt, exactement, exactamente, 正好,
        刚好, 恰好, 等于, دقیقا""",
    "limit:~": """≈, about, around, roughly, approximately, approx, approx., circa, close to, etwa,
        ungefähr, ca, ca., rund, environ, à peu près, autour de, alrededor de, aproximadamente,
        cerca de, unos, 大约, 大概, 约, حدود, حدودا, تقریبا""",
    "limit_after:>": "多",
    "limit_after:>=": """+, or more, or above, or over, or higher, or greater, and up, and above,
        and over, oder mehr, ou plus, et plus, o más, 以上, 及以上, 或以上, یا بیشتر, به بالا""",
    "limit_after:<=": """or less, or under, or below, or lower, and under, and below, oder weniger,
        ou moins, o menos, 以下, 以内, 及以下, 或以下, یا کمتر, به پایین""",
    "limit_after:~": "or so, ish, -ish, 左右, 上下",
    "limit_after:=": "exactly",
    # A number before one of these counts something other than money.
    "counted": """%, percent, per cent, prozent, pour cent, por ciento, درصد, times, mal, fois,
        veces, بار, 次, 笔, 个, 项, 条, 家, 名, 天, 周, 年, 月, 倍, transactions, entries,
        purchases, payments, visits, items, people, miles, km, day, days, week, weeks, month,
        months, year, years, hours, buchungen, tage, tagen, wochen, monate, monaten, jahre, jahren,
        jours, semaines, mois, ans, transacciones, días, semanas, meses, años, تراکنش, روز, هفته,
        ماه, سال""",
    # A number after one of these names something.
    "label": """invoice, inv, order, number, no., nr, nr., id, ref, reference, room, flat, apt,
        suite, flight, form, cheque, check no, ticket, ending in, ending, rechnung, rechnungsnummer,
        facture, numéro, factura, número, 编号, 尾号, 单号, شماره""",
}
