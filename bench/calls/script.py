"""The order-confirmation call as every system holds it. The peers import this, so it needs only Python."""

import os
import random
import zlib

INSTRUCTIONS = "You are Priya, who confirms cash-on-delivery orders by phone. Be brief. The order: "
QUESTION = "Shall I confirm this order?"
FAREWELL = "Thank you, your order is confirmed. Have a good day!"
DECLINED = "All right. Would you like to cancel the order, or shall we call you later?"
_OPENERS = {"yes": "yes", "yeah": "yes", "okay": "yes", "sure": "yes", "no": "no", "nope": "no"}
_LONGEST_ANSWER = 4
ANSWERS = [
    "I'm sorry, I can only help with this order. The store's team can look into that.",
    "That is something for the store's team. They can call you about it today.",
    "Sure, I have made a note of that. Someone from the store will get back to you.",
    "I understand. The store's team will be in touch with you about that.",
    "Thanks for telling me, I will pass it on to the store's team today.",
]
"""A voice can start at the first comma or full stop, so these come early, late and in between."""

_NAMES = [
    "Asha",
    "Rohan",
    "Meera",
    "Imran",
    "Kavya",
    "Vikram",
    "Neha",
    "Arjun",
    "Farah",
    "Sunil",
    "Divya",
    "Karan",
    "Pooja",
    "Nikhil",
    "Sana",
]
_FAMILIES = [
    "Sharma",
    "Iyer",
    "Khan",
    "Patel",
    "Reddy",
    "Das",
    "Nair",
    "Singh",
    "Joshi",
    "Bose",
    "Gupta",
    "Menon",
    "Rao",
    "Shah",
    "Verma",
]
_STREETS = ["Station", "Temple", "Market", "Lake", "Church", "College", "Mill", "Garden", "Fort", "Canal"]
_CITIES = ["Pune", "Jaipur", "Kochi", "Indore", "Nagpur", "Mysuru", "Patna", "Surat"]
_PRODUCTS = ["Aviator sunglasses", "Cotton kurta", "Running shoes", "Leather wallet", "Steel watch"]


def order(number):
    pick = random.Random(number)
    return {
        "customer_name": f"{pick.choice(_NAMES)} {pick.choice(_FAMILIES)}",
        "order_name": f"#{1000 + number}",
        "product": pick.choice(_PRODUCTS),
        "amount": pick.randrange(300, 9000),
        "address": f"{pick.randrange(1, 400)} {pick.choice(_STREETS)} Road, {pick.choice(_CITIES)}",
        "store_name": "Demo Store",
    }


def greeting(order):
    return (
        f"Hello {order['customer_name']}, this is Priya from {order['store_name']}. "
        "This is an automated call about your order, and it's being recorded. Do you have a minute?"
    )


def read_back(order):
    return (
        f"Thank you. Your order is for {order['product']}. To pay on delivery: {order['amount']} rupees. "
        f"The address is: {order['address']}. {QUESTION}"
    )


def lines(order):
    return [read_back(order), FAREWELL, DECLINED]


def answer_in(text):
    """The yes or no that a short turn opens with, or None."""
    words = text.lower().replace(".", " ").split()
    return _OPENERS.get(words[0]) if 0 < len(words) <= _LONGEST_ANSWER else None


def scripted(order, heard):
    """The next line after all that the caller has said, or None if the script has none."""
    answers = [answer_in(text) for text in heard]
    if not heard:
        return greeting(order)
    if answers[-1] == "yes":
        return read_back(order) if answers.count("yes") == 1 else FAREWELL
    return DECLINED if answers[-1] else None


def peer_wait_s():
    """The pause that ends a turn for a tuned peer."""
    return int(os.environ.get("PEER_WAIT_MS", 300)) / 1000


def answer(text):
    return f"{ANSWERS[zlib.crc32(text.encode()) % len(ANSWERS)]} {QUESTION}"
