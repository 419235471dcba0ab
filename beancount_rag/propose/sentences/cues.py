"""Phrases whose meaning does not depend on the sentence around them."""

from __future__ import annotations

from beancount_rag.text.dates.tokens import Lexicon, Sentence

_LEXICON = Lexicon(
    {
        "asks": "did I, did we, do I, do we, have I, have we, was there, is the, was the",
        "changes": """on top, tip, tipped, double, doubled, halved, fiver, tenner, instalments,
            installments, owes me, pay me back, his half, her half, trinkgeld, pourboire, propina,
            reimburse, reimbursable, getting it back, get it back, claim it back,
            小费, 一半""",
        "times": "x, ×, *, @, at, for, per, à, zu, für, a, 每",
        "each": "each, ea, apiece, a piece, jeweils, chacun, chacune, cada uno, cada una",
        "plus": "plus, +, on top, extra, zzgl, zuzüglich, más, 加, 另加",
        "refund": """refund, refunded, chargeback, charge-back, reversal, rückerstattung,
            gutschrift, rücklastschrift, zurückgebucht, bounced, reembolso, 退款""",
        "back": """back, bak, refund, refunds, refunded, return, returned, returning, credit,
            credited, reversed, reversal, chargeback, charge-back, reimbursed, reimbursement,
            rebate, cancelled, canceled, compensation, cashback, overcharged, overpaid, got,
            received, me, us, zurück, erstattet, erstattung, rückerstattung, gutschrift,
            gutgeschrieben, retoure, storniert, storno, bekommen, erhalten, mir, uns, remboursé,
            remboursement, avoir, retour, reçu, reembolso, devolución, devolvió, devolvieron, 退,
            返, 赔, 报销, 收到, 回, پس, برگشت, بازگشت, off, waived, abgezogen""",
        "less": """less, minus, off, after, before, net, but, discount, discounted, coupon, coupons,
            voucher, vouchers, gift, credit, points, promo, code, rebate, cashback, back, saved,
            reduced, knocked, deducted, deduction, refund, refunded, returned, trade-in, deposit,
            sale, abzüglich, abzgl, weniger, nach, rabatt, skonto, gutschein, nachlass, pfand,
            moins, remise, réduction, bon, menos, descuento, cupón, 减, 折, 券, 优惠, 抵, 扣, 红包,
            تخفیف, منهای""",
        "claim": """claim, claims, claimed, claiming, expensed, put in for, asked for, asks for,
            requested, applied for, eingereicht, beantragt, note de frais, réclame, reclama,
            申请""",
        "paid": """paid, repaid, settled, reimbursed, refunded, received, got, arrived, came,
            payout, bezahlt, ausgezahlt, erstattet, überwiesen, payé, remboursé, pagado, 到账""",
        "pays": """paid, pays, bought, got, picked up, covered, ordered, booked, treated, put,
            spent, grabbed, fronted, shouted, took care, hat, zahlte, a payé, a acheté, pagó,
            compró, 买, 付, 请, 垫, 先垫, 代垫""",
        "trip": """trip, travel, travelling, traveling, vacation, holiday, airport, hotel, abroad,
            conference, road, flight, urlaub, reise, dienstreise, voyage, vacances, viaje, 旅游,
            旅行, 出差, 机场, سفر""",
        "own": "own, his, her, their, personal, personally, eigene, eigenen, privat, 自己",
        "to": "to, to the, an, an die, an den, an das",
        "sold": "sold, sale, rented, hired, let, verkauft, vermietet",
        "paid by": "paid by, paid for by, covered by, bezahlt von, payé par, pagado por",
        "not": "not, instead of, rather than, nicht, statt",
        "unpaid": """paying next, paying later, pay later, unpaid, not paid, haven't paid,
            on the tab""",
        "myself": "for myself, paid myself, pay myself, für mich, pour moi, para mí",
        "terms": "due in, net, within, payable in, zahlbar in, innerhalb",
        "settled": """sent me, paid me, gave me, venmoed me, transferred me, sent us, paid us,
            gave us, paid back, settled up""",
        "in full": """everything, all, in full, whole, what I owe, what we owe, what I owed,
            what we owed, alles, komplett, tout, todo, 全部, 还清""",
        "wages": "paid, pay, payday, gross, net, brutto, netto, brut, bruto, neto, 税前, 税后",
        "by way of": """in, on, on the, on my, on our, with, with the, with my, by, via, from,
            from the, from my, into, to the, mit, mit der, per, vom, aus der, par, en, con, 用""",
        "included": """including, included, includes, incl, inc, with, inkl, inklusive, mit, samt,
            compris, inclus, incluida, incluido, con, 含, 包含, 包括""",
    }
)


def phrases(text: str, lexicon: Lexicon, *tags: str) -> list[tuple[int, int]]:
    """Where each phrase with one of these tags begins and ends."""
    sentence = Sentence(text, lexicon)
    ends = ((at, sentence.past(at, tag)) for at in sentence.starting for tag in tags)
    return [sentence.span(at, end) for at, end in ends if end]


def cues(text: str, kind: str) -> list[tuple[int, int]]:
    """Where each phrase of this kind begins and ends."""
    return phrases(text, _LEXICON, kind)
