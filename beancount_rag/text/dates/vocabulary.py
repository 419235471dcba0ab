"""The words of the date grammar in English, German, French, Spanish, Chinese and Persian.

A key is a tag, or a tag and a value. Case, accents and traditional characters do not matter.
"""

from __future__ import annotations

from beancount_rag.text.dates.holiday_names import HOLIDAY_WORDS
from beancount_rag.text.dates.money_words import MONEY_WORDS
from beancount_rag.text.dates.names import NAMES
from beancount_rag.text.dates.tokens import Lexicon

_UNITS = {
    "unit:day": "day, jour, día, 天, روز",
    "unit:week": "week, wk, woche, semaine, semana, 周, 星期, 礼拜, 个星期, 个礼拜, هفته, هفته ی",
    "unit:month": """month, mth, mnth, calendar month, full month, monat, monats, mois, mes, 个月,
        ماه""",
    "unit:quarter": """quarter, qtr, calendar quarter, full quarter, quartal, quartals, trimestre,
        季度, 个季度, 季, سه ماهه, سه ماهه ی, فصل""",
    "unit:year": """year, yr, calendar year, full year, jahr, jahres, kalenderjahr, année, l'an,
        année civile, año, año natural, año calendario, 年, 年度, 自然年, سال, سال میلادی""",
    # These are units only next to a number.
    "units:day": "days, d, tag, tage, tagen, jours, días, 日",
    "units:week": "weeks, wks, wochen, semaines, semanas",
    "units:month": "months, mths, mnths, mo, mos, monate, monaten, meses",
    "units:quarter": "quarters, qtrs, quartale, quartalen, trimestres",
    "units:year": "years, yrs, jahre, jahren, an, ans, années, años",
    "whole": "full, complete, completed, whole, calendar, volle, vollen, ganzen, 个完整, 完整",
    "whole_after": "complet, complets, clos, completo, completos, cerrado, cerrados",
    "duration:6 month": "半年, half year, half a year, halben jahr, halbe jahr, medio año",
    "duration:2 week": "fortnight",
    "duration:10 year": "decade",
    "half": """half, halbjahr, halbjahres, hälfte, semestre, moitié, mitad, نیمه, نیمه ی,
        شش ماهه""",
    "fiscal:year": """fy, fiscal, fiscal year, financial year, tax year, geschäftsjahr,
        geschäftsjahres, wirtschaftsjahr, steuerjahr, gj, exercice, exercice fiscal, année fiscale,
        ejercicio, ejercicio fiscal, año fiscal, 财年, 个财年, 财政年度, 会计年度, سال مالی,
        finanzjahr, fiskaljahr, steuerjahres, wirtschaftsjahres, exercice comptable,
        année d'imposition, ejercicio contable, año tributario, 纳税年度, 税务年度, 税年,
        سال مالیاتی""",
    "fiscal:school": """school year, academic year, schuljahr, schuljahres, studienjahr,
        année scolaire, année universitaire, año escolar, curso escolar, año académico, 学年, 學年,
        个学年""",
    "fiscals:year": """fiscal years, financial years, tax years, fys, geschäftsjahre,
        geschäftsjahren, wirtschaftsjahre, steuerjahre, steuerjahren, exercices, années fiscales,
        ejercicios, años fiscales, 财年, 个财年, 个会计年度, 个纳税年度, سال مالی""",
    "fiscals:school": """school years, academic years, schuljahre, schuljahren, années scolaires,
        años escolares, cursos escolares, 个学年""",
    "fiscal:quarter": "fiscal quarter, financial quarter, 财季, 个财季",
}

_RELATIVE = {
    "shift:0": """this, current, diese, dieser, dieses, diesen, diesem, aktuellen, aktuelles,
        laufenden, laufendes, ce, cet, cette, este, esta, 本, 这, 这个, 这一, این, همین""",
    "shift:-1": """last, lst, letzte, letzter, letztes, letzten, letztem, vergangene, vergangenen,
        vergangenes, vergangener, abgelaufene, abgelaufenen, most recently completed,
        most recent completed, pasado, pasada, 上, 上个""",
    "shift:-2": "vorletzte, vorletzter, vorletztes, vorletzten, 上上, 上上个",
    "shift:1": """next, coming, nächste, nächster, nächstes, nächsten, kommenden, kommendes,
        próximo, próxima, 下, 下个""",
    "shift_after:0": "en cours, -ci, actual, en curso, جاری",
    "shift_after:-1": "dernier, dernière, passé, passée, pasado, pasada, گذشته, پیش",
    "shift_after:-2": "before last, antepasado, antepasada",
    "shift_after:1": "prochain, prochaine, próximo, próxima, que viene, آینده",
    "fixed:0 day": "today, tonight, heute, aujourd'hui, hoy, 今天, 今日, امروز",
    "fixed:-1 day": """yesterday, last night, gestern, hier, ayer, anoche, 昨天, 昨日, 昨晚, دیروز,
        دیشب""",
    "fixed:-2 day": "day before yesterday, vorgestern, avant-hier, anteayer, 前天, پریروز",
    "fixed:1 day": "tomorrow, demain, 明天, فردا",
    "fixed:0 month": "本月, 这月, 本月份",
    "fixed:-1 month": "last months, 上月, 上月份",
    "fixed:-2 month": "上上月",
    "fixed:1 month": "下月",
    "fixed:0 year": "heuer, 今年, امسال",
    "fixed:-1 year": "last years, alten jahr, امسال که گذشت, سالی که گذشت, 去年, پارسال",
    "fixed:-2 year": "前年, پیرارسال, پیارسال",
    "fixed:-3 year": "大前年",
    "fixed:1 year": "明年",
    "weekend": "weekend, week-end, wochenende, fin de semana, 周末",
    "rolling": """past, this past, trailing, dernier, dernière, último, última, este último,
        过去, 过去的, 最近, 最近的, 近""",
    "rolling_counted": """last, lst, previous, prior, preceding, most recent, letzte, letzten,
        letzter, vergangenen, derniers, dernières, últimos, últimas, pasados, 这, 前""",
    "rolling_plural": "derniers, dernières, últimos, últimas",  # these can follow the number
    "rolling_after": "گذشته, اخیر, 内, 以内, 来, 以来, derniers, passés, pasados",
    "ahead": "next, coming, nächsten, prochains, prochaines, próximos, próximas, 未来, 接下来",
    "rolling_since": "seit, depuis, desde hace",
    "trailing_year": "ttm, ltm",
    "ago": "ago, back, 前, 以前, 之前, پیش, قبل",
    "ago_before": "vor, il y a, hace",
    "one": "a, an",
    "to_date:year": """ytd, year to date, year-to-date, seit jahresbeginn, seit jahresanfang,
        en lo que va del año, en lo que va de año, lo que va del año, 年初至今, 年初以来,
        年初到现在, 本年累计, 今年累计""",
    "to_date:quarter": "qtd, quarter to date, quarter-to-date",
    "to_date:month": """mtd, month to date, month-to-date, seit monatsbeginn, 月初至今, 本月累计,
        en lo que va del mes, en lo que va de mes""",
    "to_date:week": "wtd, week to date, week-to-date",
    "to_date:fiscal": "fytd, fiscal ytd, fiscal year to date, financial year to date",
    "so_far": """so far, thus far, to date, till now, until now, up to now, bisher, bis jetzt,
        bislang, jusqu'ici, jusqu'à présent, à ce jour, hasta ahora, hasta la fecha, 至今, 迄今,
        到目前为止, 到现在, 截至目前, تا الان, تا حالا, تا کنون, تاکنون""",
    "now": "now, present, jetzt, maintenant, ahora, 现在, الان, حالا",
    "previous": """previous, prev, prior, preceding, vorige, vorigen, voriges, voriger, vorherigen,
        vorherige, vorheriges, 上一, 前一""",
    "previous_after": "précédent, précédente, anterior, قبل, قبلی",
    "previous_unit:year": "vorjahr, vorjahres",
    "previous_unit:quarter": "vorquartal",
    "previous_unit:month": "vormonat, vormonats",
    "previous_unit:week": "vorwoche",
    "earlier": """before, before that, before it, before then, prior, prior to that, earlier, davor,
        zuvor, vorher, früher, d'avant, avant, auparavant, plus tôt, antes, قبل از آن, قبلش""",
    "following": "following, subsequent, folgenden, folgende, darauffolgenden, 下一, 后一",
    "later": """after, after that, later, danach, darauf, später, suivant, suivante, d'après,
        plus tard, siguiente, después, بعد, بعدی, بعد از آن, بعدش""",
    "step:earlier period": """one before, one before that, previous one, previous period,
        prior period, period before, period before that, vorperiode, zeitraum davor,
        période précédente, periodo anterior, 上期, 上一期, دوره قبل""",
    "step:earlier year": """vorjahreszeitraum, 去年同期, 上年同期, 去年同月, 去年同季, 去年这个时候,
        vorjahresmonat, vorjahresquartal, مدت مشابه سال قبل, پارسال همین موقع""",
    "step:earlier month": "上月同期, 上个月同期",
    "step:earlier day": "vortag",
    "step:later year": "folgejahr, 次年, 翌年",
    "step:later month": "folgemonat, 次月",
    "same": """same period, same time, same month, same quarter, same week, same day, same months,
        this time, gleichen zeitraum, gleicher zeitraum, selben zeitraum, gleichen monat,
        même période, même mois, mismo periodo, mismo mes, misma época, مدت مشابه, دوره مشابه,
        same point, same stretch, same dates, same date, same weeks, gleiche zeit, selben monat,
        gleichen quartal, gleiches quartal, selben quartal, même trimestre, même époque,
        mismo trimestre, mismos meses, mismas fechas, همین دوره, همین موقع, ماه مشابه""",
    "just_ended": """just ended, just gone, just finished, just closed, just past, that just ended,
        that's just ended, that has just ended, écoulé, écoulée, clos, qui vient de se terminer,
        que acaba de terminar, recién terminado, که گذشت""",
    "this_past": "this past, past",
    "ending": """ending, ended, that ended, which ended, that ends, to the end of, endend, clos,
        se terminant, terminé, terminés, terminado, terminados, finalizado, cerrado, que terminó,
        منتهی به""",
    "ending_to": "to, through, bis, bis zum, zum, jusqu'à, jusqu'au, jusqu'en, hasta",
    "within": "within, innerhalb von, binnen, sous, d'ici, dentro de",
    "due": "due, fällig, échéance, dues, vence, vencen",
}

_PARTS = {
    "ordinal_mark": "st, nd, rd, th, er, re, ere, e, eme, o, a, ., .o, .er, ام, م",
    "final": """last, final, letzte, letzten, letztes, letzter, dernier, dernière, derniers,
        dernières, último, última, últimos, últimas, 最后, 后, آخر, پایانی""",
    "leading": "前, 头",
    "han_half:1": "上半年, 前半年",
    "han_half:2": "下半年, 后半年",
    "han_month": "月, 月份",
    "han_day": "日, 号",
    "han_year": "年, 年度",
    "week_number": "week, wk, kw, cw, kalenderwoche, semaine, semana",
    "year_word": """year, calendar year, calendar, full year, full-year, twelve months of,
        12 months of, cy, jahr, jahre, jahres, kalenderjahr, gesamtjahr, année, année civile,
        douze mois de, año, año natural, año calendario, doce meses de, سال, سال میلادی""",
    "year_word_after": "calendar year, 全年, 年全年, 自然年, میلادی",
    "day_lead": "on, in, am, le, el",
    "day_word": "día, روز",
    "fortnight": "quincena, quinzaine, monatshälfte",
    "year_end:either": "year end, year-end, yearend, eoy, jahresende",
    "year_end:calendar": "calendar year end, calendar year-end, 年末, 年底",
    "year_end:fiscal": """fiscal year end, fiscal year-end, financial year end, financial year-end,
        tax year end, tax year-end, fy end, fye, eofy, balance date, geschäftsjahresende,
        bilanzstichtag, fin d'exercice, clôture de l'exercice, cierre del ejercicio,
        cierre de ejercicio, 财年末, 财年底, پایان سال مالی""",
    "month_word": "month of, months of, monat, mois de, mois d', mes de, ماه",
    "the_year": "the year, des jahres, de l'année, l'année, año, سال",
    "edge:end": """end, end of, close of, year end, year-end, yearend, eoy, month end, month-end,
        ende, jahresende, fin, fin de, fin du, fin d', fin del, final de, final del, finales de,
        finales del, fines de, cierre de, cierre del, پایان, آخر, انتهای""",
    "edge:start": """start of, beginning of, anfang, beginn, jahresanfang, jahresbeginn, début,
        début de, début du, début d', principio de, principios de, principios del, inicio de,
        inicio del, comienzos de, ابتدای, آغاز, اول, شروع""",
    "edge_after:end": "底, 末, 年底, 年末, 月底, 月末, year end, year-end",
    "edge_after:start": "初, 年初, 月初",
    "third:0": "early, early-, اوایل",
    "third:1": "mid, mid-, middle of, mitte, mi-, mediados de, اواسط",
    "third:2": "late, late-, اواخر",
    "third_after:0": "上旬",
    "third_after:1": "中旬",
    "third_after:2": "下旬",
}

_LINKS = {
    "article": """the, der, die, das, dem, den, des, le, la, les, l', ces, el, los, las, estos,
        all of, the whole of, the whole, the entire, todo, todo el, tout, toute l', کل""",
    "of": "of, in, im, von, vom, de, du, d', del, en, 的",
    "owner": "the, my, our, that, a",
    "possessive": "'s, 份, 期间, 那天, 当天, 那七天",
    # These say that a time follows.
    "during": """in, during, throughout, within, back in, over the course of, im, am, während, en,
        pendant, durant, au cours de, au cours du, au cours des, durante, در, طی, در طول, توی,
        在""",
    # These can introduce a time or anything else.
    "lead": """for, on, of, from, at, over, für, an, vom, von, aus, pour, de, du, d', sur, dans, au,
        à, para, del, al, برای, تو, 于""",
    "bound:since": """since, ever since, starting, starting in, starting from, starting on,
        beginning in, as from, on or after, seit, ab, depuis, à partir de, à partir du, à partir d',
        desde, a partir del, 自从, 自, 从""",
    "bound:after": "after, post-, later than, nach, après, después de, después del, بعد از, پس از",
    "bound:before": """before, prior to, pre-, earlier than, vor, avant, antes de, antes del,
        قبل از, پیش از""",
    "bound:until": """until, till, til, through, thru, up to, up until, up through, by, as of,
        as at, as on, on or before, up to and including, bis, bis zum, bis zu, bis einschließlich,
        zum, jusqu'à, jusqu'au, jusqu'en, hasta, 截至, 截止, 截止到, 截至到, 直到, تا""",
    "bound_after:since": """onward, onwards, and later, or later, 以来, 起, 开始, به بعد,
        en adelante""",
    "bound_after:after": "之后, 以后, 后",
    "bound_after:before": "之前, 以前, 前",
    "bound_after:until": "and earlier, or earlier, and before, 为止",
    "from": "from, von, vom, de, du, d', del, از, 从, 自",
    "between": "between, zwischen, entre, بین",
    "to": """to, -, --, .., through, thru, until, till, up to, bis, bis zum, à, au, jusqu'à,
        jusqu'au, jusqu'en, al, hasta, 到, 至, تا, الی""",
    "and": "and, &, und, et, y, 和, 与, 跟, و",
    "but": "and, but, und, aber, et, mais, y, pero",
    "range_end": "之间, 间, 为止, inclusive",
    "list": """and, &, or, /, vs, vs., v, versus, against, than, to, with, compared with,
        compared to, compare to, compare with, und, oder, als, mit, gegenüber, verglichen mit,
        im vergleich zu, im vergleich zum, et, ou, que, contre, par rapport à, par rapport au, y, o,
        con, frente a, comparado con, 和, 与, 跟, 或, 及, 比, 对比, 还是, 、, و, یا, با, نسبت به""",
    "versus": """vs, versus, than, compared, against, als, gegenüber, verglichen, contre, rapport,
        frente, comparado, 比, نسبت به""",
    "compare": "compare, compared, comparing, comparison, comparer, comparez, compara, comparar",
}

_GUARDS = {
    # Skipped whole, because part of each looks like a date.
    "noise": """black friday, good friday, cyber monday, to this day, usa today, may day, 目前,
        当前, 提前, 之前, 以前, 以上, 以下, 加上, 线上, 线下, 网上, 晚上, 早上, 马上, 一下, 剩下,
        成本, 日本, 基本, 账本, 帳本, 资本, 資本, 每一, 哪一, 某一, 同一, 那一, 附近, 接近, 来自,
        各自, 独自, 下月度""",
    "every": "every, each, per, jeden, jedes, jede, chaque, cada, 每, 每年, 每个, 每年的, 各, هر",
    "no_bound": """go through, going through, went through, look through, looking through,
        me through, run through, read through, sorted by, grouped by""",
    # No noun phrase runs on into these.
    "clause_word": """how, what, did, do, was, were, is, have, so, but, please, wie, habe,
        ausgegeben, gekauft, bezahlt, combien, cuánto, چقدر, چه, چی, خرج""",
    "han_balance": "余额, 餘額, 的余额, 的餘額, 资产, 資產, 净资产, 淨資產, 负债, 負債, 库存",
    "han_time": "期间, 那天, 当天, 那七天, 那几天, 花, 我",
    "modal": "be, have, not, also, need, want, seem",
    "pronoun": "i, we, you, he, she, it, they, that, which, who",
    "topic": """expenses, spending, income, total, totals, budget, balance, transactions, bill,
        bills, rent, salary, paycheck, statement, costs, purchases, groceries""",
    "ranking": "top, bottom, first, last, largest, biggest",
    "paying": "paid, pay, spent, cost, costs, costing, charged, worth",
    # After these, a recent year is more likely a year than a sum of money.
    "than": """over, about, around, more than, less than, higher than, lower than, mehr als,
        weniger als, plus que, moins que, بیشتر از, کمتر از, بیش از""",
}

LEXICON = Lexicon(
    NAMES | _UNITS | _RELATIVE | _PARTS | _LINKS | _GUARDS | MONEY_WORDS | HOLIDAY_WORDS
)

_SHORT_WORDS = "last month months year years week weeks march april august"
_LONG_WORDS = """january february september october november december quarter yesterday previous
februar oktober dezember janvier fevrier juillet septembre octobre novembre decembre febrero
septiembre octubre noviembre diciembre"""
_REAL_WORDS = frozenset({"lats", "quartet", "quarte", "quitter", "precious", "pervious"})


def _slips(word: str, long: bool) -> set[str]:
    """`word` with two letters swapped; a long one also with a letter lost, doubled or misheard."""
    cuts = [(word[:at], word[at], word[at + 1 :]) for at in range(1, len(word))]
    slips = {head + tail[0] + char + tail[1:] for head, char, tail in cuts if tail}
    for head, char, tail in cuts if long else ():
        others = "aeiou" if char in "aeiou" else ""
        slips |= {head + typed + tail for typed in ("", char * 2, *others)}
    return slips - LEXICON.words - _REAL_WORDS


TYPOS = {
    slip: word
    for words, long in ((_SHORT_WORDS, False), (_LONG_WORDS, True))
    for word in words.split()
    for slip in _slips(word, long)
}
