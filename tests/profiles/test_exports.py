import random

import pytest

from haanji.control.calls.records import list_calls
from tests.control.rig import PROFILE, rigs
from tests.control.test_campaigns import workbook
from tests.profiles.exports import SHOPIFY, as_csv, shopify_order
from tests.support import DATA

FIELD_EXPORT = DATA / "field-inputs/orders_export.csv"


@pytest.fixture
async def load(store):
    """Imports a file over HTTP. Gives the calls by order, and the reason for each row that has none."""
    async with rigs(store) as make, make().client() as client:

        async def load(content, **options):
            await store.pool.execute("delete from calls")
            reply = await client.post("/campaigns", params={"profile": PROFILE, **options}, content=content)
            assert reply.is_success, reply.text
            calls = {
                call["payload"]["order_name"]: {"phone": call["phone"], **call["payload"]}
                for call in await list_calls(store)
            }
            assert len(calls) == reply.json()["accepted"]
            reasons = {each["row"]: f"skipped: {each['reason']}" for each in reply.json()["skipped_rows"]}
            return calls, reasons | {each["row"]: each["problem"] for each in reply.json()["problems"]}

        yield load


def assert_reasons(reasons, wanted):
    assert {row: word for row, word in wanted.items() if word in reasons.get(row, "")} == wanted, reasons
    assert reasons.keys() == wanted.keys()


@pytest.mark.skipif(not FIELD_EXPORT.exists(), reason="the shared field inputs are not on this machine")
async def test_the_export_from_the_field(load):
    calls, reasons = await load(FIELD_EXPORT.read_bytes())
    assert sorted(calls) == ["#2001", "#2002", "#2005"]
    assert (calls["#2002"]["product"].count(";"), calls["#2002"]["amount"]) == (1, 2350)
    assert_reasons(reasons, {5: "not cash on delivery", 6: "cancelled"})


async def test_shopify_orders_are_rung_by_the_webhooks_rules(load):
    rows = [
        *shopify_order(1, "Cotton wick", Shipping_Name="Kavya .", Phone="+919811111111"),
        *shopify_order(2, Financial_Status="paid", Payment_Method="PayU", Outstanding_Balance="0.00"),
        *shopify_order(3, Cancelled_at="2027-03-01 10:00:00 +0530"),
        *shopify_order(4, Fulfillment_Status="fulfilled"),
        *shopify_order(5, Tags="vip, cod-confirmed"),
        *shopify_order(6, Currency="USD"),
        *shopify_order(7, Payment_Method="Bank Deposit"),
        *shopify_order(8, Payment_Method="", Shipping_Phone="12", Billing_Phone="98000 00008 / 98000 00018"),
        *shopify_order(
            9, Payment_Method="Gokwik PPCOD", Financial_Status="partially_paid", Outstanding_Balance="801.00"
        ),
    ]
    calls, reasons = await load(as_csv([SHOPIFY, *rows]))
    assert calls["#1"] == {
        "phone": "+919800000001",
        "customer_name": "Kavya",
        "order_name": "#1",
        "product": "Brass lamp; Cotton wick",
        "amount": 900,
        "address": "1 Hill Road, Gate 2, Indore, 452001",
    }
    assert (len(calls), calls["#8"]["phone"], calls["#9"]["amount"]) == (3, "+919800000008", 801)
    words = ("not cash on delivery", "cancelled", "shipped", "already tagged", "USD", "Bank Deposit")
    assert_reasons(reasons, dict(enumerate(words, 4)))


@pytest.mark.parametrize("seed", range(3))
async def test_an_orders_rows_may_be_anywhere_in_the_file(load, seed):
    rows = [row for n in range(1, 40) for row in shopify_order(n, *("Wick", "Oil")[: n % 3])]
    random.Random(seed).shuffle(rows)
    calls, reasons = await load(as_csv([SHOPIFY, *rows]))
    items = {name: len(call["product"].split("; ")) for name, call in calls.items()}
    assert (items, reasons) == ({f"#{n}": 1 + n % 3 for n in range(1, 40)}, {})


async def test_a_filter_leaves_out_orders_but_not_the_items_of_those_it_shows(load):
    rows = [SHOPIFY, *shopify_order(1, "Wick"), *shopify_order(2, "Oil")]
    calls, reasons = await load(workbook(hidden=(4, 5, 6), Orders=rows))
    assert [call["product"] for call in calls.values()] == ["Brass lamp; Wick"]
    assert_reasons(reasons, {5: "hidden"})


async def test_woocommerce(load):
    """The default columns of the Advanced Order Export plugin, and of WebToffee's."""
    sides = "First Name ({0}),Last Name ({0}),Address 1&2 ({0}),City ({0}),Postcode ({0})"
    content = f"""Order Number,Order Status,{sides.format("Billing")},Phone (Billing),\
{sides.format("Shipping")},Payment Method Title,Order Subtotal Amount,Order Total Amount,Item #,Item Name,Item Cost
71,Processing,Om,Jha,1 Old St,Patna,800001,9800000001,Ira,Jha,2 New St,Gaya,823001,Cash on delivery,900,950,1,Mat,450
71,Processing,Om,Jha,1 Old St,Patna,800001,9800000001,Ira,Jha,2 New St,Gaya,823001,Cash on delivery,900,950,2,Rug,450
72,On hold,Om,Jha,1 Old St,Patna,800001,9800000002,,,,,,Cash on delivery,450,500,1,Mat,450
73,Processing,Om,Jha,1 Old St,Patna,800001,9800000003,,,,,,UPI,450,500,1,Mat,450
74,Completed,Om,Jha,1 Old St,Patna,800001,9800000004,,,,,,Cash on delivery,450,500,1,Mat,450
75,Cancelled,Om,Jha,1 Old St,Patna,800001,9800000005,,,,,,Cash on delivery,450,500,1,Mat,450
"""  # noqa: E501
    calls, reasons = await load(content)
    told = {
        name: list(map(call.get, ("customer_name", "product", "amount", "address")))
        for name, call in calls.items()
    }
    assert told == {
        "71": ["Ira", "Mat; Rug", 950, "2 New St, Gaya, 823001"],
        "72": ["Om", "Mat", 500, "1 Old St, Patna, 800001"],
    }
    assert_reasons(reasons, {5: "UPI", 6: "shipped", 7: "cancelled"})
    calls, _ = await load(
        "order_id,order_number,status,shipping_total,order_total,payment_method,billing_first_name,"
        "billing_phone,billing_address_1,billing_city,line_item_1,line_item_2\n"
        "9,76,processing,50,950,cod,Om,9800000006,1 Old St,Patna,name:Mat|total:450,name:Rug|sku:R"
    )
    assert (calls["76"]["product"], calls["76"]["amount"]) == ("Mat; Rug", 950)


async def test_shipping_services(load):
    """Shiprocket's order template, which has prices but no total, and a manifest in Delhivery's style."""
    calls, reasons = await load(
        "*Order Id,*Payment Method(COD/Prepaid),*Customer First Name,*Customer Mobile,"
        "Customer Alternate Mobile,*Shipping Address Line 1,*Shipping Address City,"
        "*Shipping Address Postcode,"
        '*Product Name,*Product Quantity,"*Selling Price(Per Unit Item, Inclusive of Tax)",'
        "Discount(Per Unit Item),Shipping Charges(Per Order),Total Discount (Per Order),"
        "*Partial COD (Yes/No)\n"
        "A1,COD,Om,9800000001,,1 Old St,Patna,800001,Mat,2,450,50,60,10,No\n"
        "A1,COD,Om,9800000001,,1 Old St,Patna,800001,Rug,1,300,,60,10,No\n"
        "A2,Prepaid,Om,9800000002,,1 Old St,Patna,800001,Rug,1,300,,,,No\n"
        "A3,COD,Om,9800000003,,1 Old St,Patna,800001,Rug,1,300,,,,Yes\n"
        "A4,,Om,9800000004,,1 Old St,Patna,800001,Rug,1,300,,,,No\n"
    )
    assert [(call["amount"], call["address"]) for call in calls.values()] == [
        (1150, "1 Old St, Patna, 800001")
    ]
    assert_reasons(reasons, {4: "not cash on delivery", 5: "partly paid", 6: "may be prepaid"})
    calls, reasons = await load(
        "Waybill,Reference No,Consignee Name,City,Address,Pincode,Phone,Mobile,Payment Mode,Package Amount,"
        "Cod Amount,Product to be Shipped,Status\n"
        '1,B1,Om,Patna,"1 Old St, Patna",800001,,9800000001,COD,900,700,Mat,Manifested\n'
        "2,B2,Om,Patna,1 Old St,800001,9800000002,,COD,900,900,Mat,RTO Delivered\n"
    )
    assert (calls["B1"]["amount"], calls["B1"]["address"]) == (700, "1 Old St, Patna, 800001")
    assert_reasons(reasons, {3: "shipped"})


@pytest.mark.parametrize(
    ("heading", "amounts", "total"),
    [
        ("Amount", (499, 499), None),
        ("Total", (499, 300), None),
        ("Amount", (799, ""), 799),
        ("Order total", (799, 799), 799),
        ("Order total", (499, 300), None),
        ("Line total", (499, 499), 998),
        ("Line total", (499, ""), None),
    ],
)
async def test_several_rows_are_one_call_with_the_right_total_or_a_refusal(load, heading, amounts, total):
    rows = [
        ["9800000001", "Om", "7", item, amount, "Patna"] for item, amount in zip("AB", amounts, strict=True)
    ]
    calls, reasons = await load(
        as_csv([["Mobile", "Customer", "Order no", "Item", heading, "Address"], *rows])
    )
    assert ([call["amount"] for call in calls.values()], list(reasons)) == (
        ([total], []) if total else ([], [2])
    )


@pytest.mark.parametrize(
    ("heading", "rung", "not_rung"),
    [
        ("Payment Method Used", "Cash", "UPI"),
        ("Payment status", "Unpaid", "Fully Paid"),
        ("Payment status", "Pending", "Settled by bank"),
        ("Paid", "No", "Yes"),
        ("Cancelled", "-", "Yes"),
        ("COD", "499", "0"),
        ("Is COD", "TRUE", "FALSE"),
    ],
)
async def test_a_shops_own_payment_column_is_heeded(load, heading, rung, not_rung):
    rows = [
        [f"980000000{n}", "Om", n, "Mat", 499, "Patna", each] for n, each in enumerate((rung, not_rung), 1)
    ]
    calls, reasons = await load(
        as_csv([["Mobile", "Customer", "Order", "Item", "Amount", "Address", heading], *rows])
    )
    assert ({name: call["amount"] for name, call in calls.items()}, list(reasons)) == ({"1": 499}, [3])
