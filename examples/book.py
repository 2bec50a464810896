"""The least that a receiver of `pagemill post` must do: `python examples/book.py`, then post to the URL it prints."""

from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, Header, HTTPException

app = FastAPI()
booked: dict[str, Any] = {}


@app.post("/invoices", status_code=201)
def book(record: dict[str, Any], idempotency_key: Annotated[str, Header()]) -> None:
    # The amounts in `fields` have no sign. These two are negative where the vendor owes the money.
    entry = {"amount": record["amount_to_book"], "to_pay": record["amount_to_pay"], "fields": record["fields"]}
    booked.setdefault(idempotency_key.strip('"'), entry)  # the quotes are the header's, and no part of the key


@app.get("/invoices/{key}")
def look_up(key: str) -> None:
    if key not in booked:
        raise HTTPException(404)


if __name__ == "__main__":
    print("http://127.0.0.1:8001/invoices")
    uvicorn.run(app, port=8001)
