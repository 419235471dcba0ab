"""The names of holidays, as lexicon entries. `holidays` reads the rules in the keys."""

from __future__ import annotations

# These name the celebration as well as its day.
_FEASTS = {
    "gregorian 12 25 1": """christmas, xmas, weihnachten, noël, navidad, 圣诞, 圣诞节, 聖誕, 聖誕節,
        کریسمس""",
    "gregorian 10 31 1": "halloween, 万圣节, 萬聖節, هالووین",
    "easter 0 1": "easter, ostern, pâques, pascua, 复活节, 復活節, عید پاک",
    "thanksgiving 0 1": "thanksgiving, acción de gracias, 感恩节, 感恩節",
    "jalali 1 1 1|jalali 1 1 13": "nowruz, norooz, نوروز, عید نوروز",
}
_DAYS = {
    "gregorian 1 1 1": "new year's day, new years day, neujahr, jour de l'an, año nuevo, 元旦",
    "gregorian 1 6 1": "dreikönigstag, día de reyes",
    "gregorian 2 14 1": """valentine's day, valentines day, valentinstag, saint-valentin,
        san valentín, 情人节, 情人節, ولنتاین""",
    "gregorian 5 1 1": """tag der arbeit, fête du travail, día del trabajo, día del trabajador,
        劳动节, 勞動節, روز کارگر""",
    "gregorian 7 1 1": "canada day, fête du canada",
    "gregorian 10 1 7": "国庆, 国庆节, 国庆假期, 国庆长假",
    "gregorian 11 1 1": "all saints' day, allerheiligen, toussaint, todos los santos",
    "gregorian 11 11 1": "双十一, 雙十一, 双11, 雙11",
    "gregorian 12 1 31": """christmas time, christmastime, christmas season, weihnachtszeit,
        période de noël, época navideña""",
    "gregorian 12 24 1": """christmas eve, xmas eve, heiligabend, heiligen abend, veille de noël,
        réveillon de noël, nochebuena, 平安夜, شب کریسمس""",
    "gregorian 12 25 1": "christmas day, xmas day, jour de noël, día de navidad, روز کریسمس",
    "gregorian 12 26 1": "boxing day",
    "gregorian 12 26 6": "boxing week",
    "gregorian 12 31 1": """new year's eve, new years eve, silvester, saint-sylvestre, nochevieja,
        跨年夜""",
    "easter -2 1": "good friday, karfreitag, vendredi saint, viernes santo",
    "easter -2 4": "easter weekend, osterwochenende, week-end de pâques",
    "easter -7 8": "holy week, karwoche, semaine sainte, semana santa",
    "easter 0 1": "easter sunday, easter day, ostersonntag, dimanche de pâques, domingo de pascua",
    "easter 1 1": "easter monday, ostermontag, lundi de pâques, lunes de pascua",
    "easter 49 1": "pentecost, pfingsten, pentecôte, pentecostés",
    "memorial 0 1": "memorial day",
    "labor 0 1": "labor day",
    "labor 0 1|gregorian 5 1 1": "labour day",
    "canadian_thanksgiving 0 1": "canadian thanksgiving",
    "thanksgiving 0 1": "thanksgiving day, día de acción de gracias",
    "thanksgiving 1 1": "black friday, viernes negro, 黑色星期五, بلک فرایدی, جمعه سیاه",
    "thanksgiving 4 1": "cyber monday",
    "jalali 1 13 1": "سیزده بدر, سیزده به در",
    "jalali 9 30 1": "شب یلدا, شب چله",
}

HOLIDAY_WORDS = {
    **{
        f"holiday:{rule}": f"{_FEASTS.get(rule, '')},{_DAYS.get(rule, '')}"
        for rule in _FEASTS | _DAYS
    },
    "feast": ",".join(_FEASTS.values()),
    "holiday_week": "week, woche, 那周, 那一周",
    "at_holiday": "on, at, over, an, zu, über, à",
    "purpose": "for, für, pour, para, برای, 为",
}
