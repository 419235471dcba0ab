"""The words that give a statement its shape, in the six languages that questions come in."""

from __future__ import annotations

from beancount_rag.text.dates.tokens import Lexicon

#: What happened. `out`, `in` and `refund` tell which way the money went, and `bought` that a name
#: after "from" is the seller.
_VERBS = {
    "verb:out": """paid, payed, spent, just paid, paid for, paid off, paid down, sent, gave,
        donated, tipped, renewed, was charged, got charged, charged me, cost me, bezahlt, gezahlt,
        ausgegeben, gespendet, payé, payée, dépensé, réglé, pagué, pagado, pagamos, gasté, gastado,
        花了, 付了, 支付了, 交了, 付款, پرداختم, پرداخت کردم, دادم, خرج کردم""",
    "verb:bought": """bought, purchased, ordered, picked up, booked, gekauft, bestellt, acheté,
        commandé, compré, compramos, comprado, 买了, خریدم""",
    "verb:in": """received, came in, has come in, arrived, landed, earned, sold, got paid, was paid,
        paid me, paid us, sent me, deposited, erhalten, bekommen, eingegangen, ist da, verkauft,
        reçu, reçue, touché, vendu, est arrivé, recibí, recibido, cobré, vendí, llegó, 收到, 收到了,
        到账, 到账了, دریافت کردم, گرفتم, واریز شد""",
    "verb:billed": "invoiced, billed, in rechnung gestellt, facturé, facturé a",
    "verb:moved": """moved, transferred, transfered, topped up, überwiesen, umgebucht, viré,
        transféré, transferí, 转了, 转账, منتقل کردم""",
    "verb:withdrew": """withdrew, took out, withdrawal, atm withdrawal, cash withdrawal, abgehoben,
        retiré, saqué, 取了, 取现, برداشت کردم""",
    "verb:lent": "lent, loaned, geliehen, prêté, presté, 借给, قرض دادم",
    "verb:repaid": """paid me back, paid us back, repaid me, reimbursed me, zurückgezahlt,
        m'a remboursé, me devolvió, 还我, 还了我, پس داد""",
    "verb:owing": "i owe, we owe, ich schulde, je dois, le debo, 我欠, بدهکارم",
    "verb:had": "had, got, took, charged, grabbed, went for, filled up, cost, was, came to",
    "refund": """refund, refunded, returned, money back, erstattung, erstattet, rückerstattung,
        remboursement, reembolso, devolución, 退款, 退了, استرداد""",
    "order": """add, record, log, enter, note, new entry, add an entry, add entry, buche, ajoute,
        note que, anota, apunta, 记一笔, 记账, 记一下, ثبت کن""",
    "self": """i, we, i've, we've, i have, we have, just, ich, wir, habe, haben, hab, j'ai, on a,
        nous avons, he, hemos, 我, 我们, 刚, 刚刚, من""",
    "not": """not, never, didn't, haven't, hasn't, won't, will, going to, should, would, might,
        maybe, if, cancel, cancelled, canceled, declined, delete,
        remove, undo, nicht, kein, pas, jamais, no he, 没, 没有, 不要""",
    "now": """this morning, this afternoon, this evening, tonight, just now, earlier, heute morgen,
        ce matin, ce soir, esta mañana, esta noche, 今早, 今晚, 刚才, امروز صبح, امشب""",
    "weekday": "monday, tuesday, wednesday, thursday, friday, saturday, sunday",
    # With one of these, the amount that is named may not be all that was paid, or may be more.
    "sum": """each, apiece, twice, x, ×, times, per, tip, plus tax, %, percent, half, a third, off,
        discount, minus, less, je, chacun, cada, 每""",
    # With one of these, a second amount may be part of the first.
    "within": """including, includes, included, incl, of which, of that, davon, inklusive, inkl,
        dont, y compris, incluido, incluida, incluyendo, 其中, 包括, شامل""",
    "ordinal": "st, nd, rd, th",
}

_LINKS = {
    "link:at": "at, @, bei, beim, chez, 在, در",
    "link:from": "from, out of, paid from, von, vom, aus, depuis, desde, 从, از",
    "link:to": """to, into, onto, towards, an, aufs, auf, zum, nach, vers, sur, à, al,
        给, 到, 转到, به""",
    "link:by": "by, paid by, via, using, through, per, par, über, 用, 通过",
    "link:with": "with, paid with, mit, avec, con, 和, 跟, با",
    "link:on": "on, in, en, im",
    "link:of": "of",
    "link:for": "for, für, fürs, pour, para, por, برای, بابت",
    "the": """the, a, an, my, our, his, her, some, der, die, das, dem, den, meiner, meinem, mein,
        meine, la, le, l', ma, mon, el, mi, 我的""",
    "break": """and, plus, but, ;, und, et, y, 、, و""",
    # These are how a reply to a question is worded, and overrule the rest of the sentence.
    "reply:amount": "amount",
    "reply:date": "dated",
    "reply:account": "booked to",
    "reply:owed-on": "owed on",
}

#: Each value is a category of the linker's.
_WALLETS = {
    "wallet:credit-card": """card, credit card, creditcard, cc, kreditkarte, karte, carte, carte de
        crédit, tarjeta, tarjeta de crédito, 信用卡, 刷卡, کارت اعتباری, کارت""",
    "wallet:money.bank.checking": """checking, chequing, current account, bank, bank account, debit,
        debit card, bank transfer, direct debit, girokonto, giro, überweisung, ec-karte,
        compte courant, virement, cuenta corriente, transferencia,
        银行卡, 借记卡, حساب جاری, بانک""",
    "wallet:money.bank.savings": """savings, saving, sparkonto, tagesgeld, épargne, livret, ahorros,
        ahorro, 储蓄, 存款, پس انداز""",
    "wallet:money.cash": """cash, petty cash, bar bezahlt, bar gezahlt, in bar, bargeld,
        espèces, liquide, efectivo, 现金, نقد,
        نقدی""",
    # A name is of one account: where the ledger has none of that name, no other will do.
    "brand:visa": "visa",
    "brand:mastercard": "mastercard",
    "brand:amex": "amex, american express",
    "brand:paypal": "paypal",
    "brand:venmo": "venmo",
    "brand:alipay": "alipay, 支付宝",
    "brand:wechat": "wechat, 微信",
    "account": "account, konto, compte, cuenta, 账户, حساب",
}

_SHARES = {
    "owed": """owed, owed back, owed back to me, owed to me, owed back to us, owes, owes me,
        owe me, owes us, will pay me back, pays me back, to be paid back, to be reimbursed,
        reimbursable, schuldet mir, bekomme ich zurück, me doit, m'est due, me debe, me deben, 欠我,
        要还我, به من بدهکار است""",
    "split": "split, splitting, shared, geteilt, partagé, dividido, a medias, 平摊, aa, دنگی",
    "part:1/2": "half, 50/50, hälfte, die hälfte, moitié, la moitié, mitad, la mitad, 一半, نصف",
    "part:1/3": "a third, one third, 1/3, ein drittel, un tiers, un tercio, 三分之一",
    "part:2/3": "two thirds, 2/3, zwei drittel, deux tiers, dos tercios, 三分之二",
    "part:1/4": "a quarter, one quarter, 1/4, ein viertel, un quart, un cuarto, 四分之一",
    "part:3/4": "three quarters, 3/4, drei viertel, trois quarts, tres cuartos, 四分之三",
    "part:1": "all, all of it, everything, in full, alles, tout, todo, 全部",
    "ways": "ways, way",
    "percent": "%, percent, per cent, prozent",
}

_QUESTIONS = {
    "asks": """?, ¿, ؟, how, what, what's, whats, when, where, which, who, whom, whose, why,
        whether, find, show, list, search, look up, lookup, compare, explain, tell me, give me,
        total, totals, sum, average, biggest, largest, smallest, cheapest, most, top, vs, versus,
        bottom, least, already, budget,
        ever, anything, any, every, each, transactions, entries, balance, breakdown, trend, so far,
        wie, wieviel, wann, wo, wofür, welche, welcher, wer, warum, zeige, zeig, finde, suche,
        combien, quand, où, quel, quelle, quels, quelles, pourquoi, est-ce, ai-je, montre, trouve,
        cherche, cuánto, cuánta, cuántos, cuántas, cuándo, dónde, cuál, quién, muestra, busca,
        多少, 几, 哪, 什么, 吗, 是否, 有没有, 查, 找, 列出, 显示, 是不是,
        چقدر, چند, کدام, کجا, آیا, چه, چی, نشان, پیدا""",
    "opens_question": """did, do, does, have i, have we, has, is, are, was, were, am, can, could,
        the, that, those, this, and, habe ich, hab ich, haben wir, war, ist, qué, que, les,
        los, las, set, send""",
}

LEXICON = Lexicon(_VERBS | _LINKS | _WALLETS | _SHARES | _QUESTIONS)
