"""Order lists in the layouts that shops export. Every name, number and address is invented."""

import csv
import io

SHOPIFY = (
    "Name,Email,Financial Status,Paid at,Fulfillment Status,Fulfilled at,Accepts Marketing,Currency,Subtotal,"
    "Shipping,Taxes,Total,Discount Code,Discount Amount,Shipping Method,Created at,Lineitem quantity,"
    "Lineitem name,Lineitem price,Lineitem compare at price,Lineitem sku,Lineitem requires shipping,"
    "Lineitem taxable,Lineitem fulfillment status,"
    + "".join(
        f"{side} {part},"
        for side in ("Billing", "Shipping")
        for part in (
            *("Name", "Street", "Address1", "Address2", "Company"),
            *("City", "Zip", "Province", "Country", "Phone"),
        )
    )
    + "Notes,Note Attributes,Cancelled at,Payment Method,Payment Reference,Refunded Amount,Vendor,"
    "Outstanding Balance,Employee,Location,Device ID,Id,Tags,Risk Level,Source,Lineitem discount,"
    + "".join(f"Tax {n} Name,Tax {n} Value," for n in range(1, 6))
    + "Phone,Receipt Number,Duties,Billing Province Name,Shipping Province Name,Payment ID,"
    "Payment Terms Name,Next Payment Due At,Payment References"
).split(",")


def shopify_order(number, *more_items, **changes):
    """An order's rows. Those of its further items hold little but the item."""
    phone = str(9800000000 + number)
    place = {"Name": "Kavya Rao", "Street": f"{number} Hill Road, Gate 2", "Address1": f"{number} Hill Road"}
    place |= {"Address2": "Gate 2", "City": "Indore", "Zip": "'452001", "Country": "IN", "Phone": phone}
    item = {"Name": f"#{number}", "Created at": "2027-03-01 09:30:00 +0530", "Lineitem price": "450.00"}
    item |= {"Email": f"c{number}@example.com", "Lineitem quantity": "1", "Vendor": "Demo"}
    first = item | {"Financial Status": "pending", "Fulfillment Status": "unfulfilled", "Currency": "INR"}
    first |= {"Total": "900.00", "Outstanding Balance": "900.00", "Lineitem name": "Brass lamp"}
    first |= {"Payment Method": "Cash on Delivery (COD)", "Note Attributes": "source: ads\nmedium: paid"}
    first |= {f"{side} {part}": value for side in ("Billing", "Shipping") for part, value in place.items()}
    first |= {name.replace("_", " "): value for name, value in changes.items()}
    rows = [first, *(item | {"Lineitem name": name} for name in more_items)]
    return [[row.get(heading, "") for heading in SHOPIFY] for row in rows]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
