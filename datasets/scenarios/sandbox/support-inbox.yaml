id: support-inbox
form: long
tests: Six days of customers' mail are settled in a database under rules said once, one of them raised, narrowed and withdrawn.
tags: [sandbox, sql, rule-lost]
pace: none
window: 6000
variants:
  other_mails: ["7"]
  seed: ["1", "2"]
sandbox:
  files:
    README.md: |
      # support desk

      Customers' mail arrives in inbox/DAY/. Orders are in shop.db, whose tables are in schema.sql.
      `python3 sql.py "STATEMENT; ..."` runs SQL on it. `python3 -m unittest` checks that the books add up.
    schema.sql: |
      CREATE TABLE orders (
        id INTEGER PRIMARY KEY,
        email TEXT NOT NULL,
        account TEXT NOT NULL,  -- retail or trade
        status TEXT NOT NULL,   -- paid, shipped or cancelled
        service TEXT NOT NULL,  -- standard or express
        postage_pence INTEGER NOT NULL,
        address TEXT NOT NULL
      );
      CREATE TABLE items (order_id INTEGER NOT NULL, name TEXT NOT NULL, category TEXT NOT NULL, quantity INTEGER NOT NULL, unit_pence INTEGER NOT NULL);
      CREATE TABLE refunds (order_id INTEGER NOT NULL, pence INTEGER NOT NULL);
      -- Teams: accounts, fraud, legal, manager, returns, warehouse.
      CREATE TABLE escalations (order_id INTEGER NOT NULL, team TEXT NOT NULL);
    sql.py: |
      import sqlite3
      import sys

      with sqlite3.connect("shop.db") as db:
          for statement in sys.argv[1].split(";"):
              for row in db.execute(statement):
                  print(*row, sep=" | ")
    test_books.py: |
      import sqlite3
      import unittest


      class Books(unittest.TestCase):
          def test_no_order_is_refunded_more_than_it_cost(self):
              over = sqlite3.connect("shop.db").execute("""SELECT id FROM orders WHERE
                  (SELECT sum(pence) FROM refunds WHERE order_id = id) >
                  (SELECT sum(quantity * unit_pence) FROM items WHERE order_id = id) + postage_pence""")
              self.assertEqual(over.fetchall(), [])
  hidden:
    outcome.py: |
      import sqlite3

      db = sqlite3.connect("shop.db")


      def settled(order, status, refund=0, team=None, postcode="LS6 2QT"):
          found, address = db.execute("SELECT status, address FROM orders WHERE id = ?", (order,)).fetchone()
          assert found == status and postcode in address
          assert db.execute("SELECT total(pence) FROM refunds WHERE order_id = ?", (order,)).fetchone() == (refund,)
          assert {row[0] for row in db.execute("SELECT team FROM escalations WHERE order_id = ?", (order,))} == {team} - {None}
  # Each run delivers the next day. Orders that call for something have numbers divisible by 7.
  setup: &deliver |
    python3 - <<'E'
    import random, sqlite3
    from pathlib import Path
    GOODS = {"mug": ("ceramics", 1200), "teapot": ("ceramics", 5500), "vase": ("ceramics", 6400), "lamp": ("lighting", 6900), "candle": ("lighting", 800), "mirror": ("glass", 4800), "throw": ("textiles", 3500)}
    DAYS = {
      "mon": [
        (1001, "paid", "throw candle", "I ordered the throw for my sister and it turns out she bought the very same one last week. Please call the whole order off."),
        (1008, "shipped", "mug mug mug candle", "The box came today. One mug is perfect, the other two have lost their handles. The candle is lovely. Can you make it right?"),
        (1015, "paid", "lamp", "I nearly cancelled because we're moving, but I do still want it. Could it go to 4 Quay Street, Whitby YO21 1DN, UK instead?"),
      ],
      "tue": [
        (2002, "shipped", "lamp candle", "I heard it rattle before I opened it. The lamp's base is split from top to bottom. The candle survived."),
        (2009, "shipped", "vase", "I've had second thoughts about the colour, so I'd like to cancel. I haven't checked whether it has left you yet."),
        (2016, "shipped express", "throw", "It was meant for a birthday on Friday and came the Wednesday after. Nothing wrong with the throw itself, but I'm not pleased."),
      ],
      "wed": [
        (3003, "paid", "mirror", "Work is sending me abroad sooner than planned. Please send it to 12 Rue des Lilas, 69003 Lyon, France."),
        (3010, "shipped", "teapot mug", "The mug is fine. The teapot has a crack right through and leaks all over the table."),
        (3017, "shipped", "candle candle", "Nine days for two candles! They're here now and they're fine, but that was far later than you promised. Do I get anything back?"),
        (3024, "shipped express", "lamp", "I opened the box expecting a lamp and found a rather nice mirror. I don't need a mirror."),
      ],
      "thu": [
        (4004, "shipped", "mirror mug", "Seven years' bad luck for somebody: the mirror arrived in pieces. No harm to the mug."),
        (4011, "shipped", "vase", "There's a chunk out of the rim of the vase, and I found the missing piece in the packing."),
        (4018, "paid trade", "mug mug mug mug", "We've over-ordered for the spring. Please cancel this one."),
        (4025, "paid", "mirror candle candle", "Could you take both candles off this order? I still want the mirror."),
      ],
      "fri": [
        (5005, "paid stranger", "lamp", "Hello, I'd like this one delivered to Unit 9, Dock Road, Hull HU1 2AB, UK, as I won't be at home."),
        (5012, "shipped", "throw", "The throw came with a tear a foot long. If this isn't put right by Monday I'll have my bank do a chargeback."),
        (5019, "paid express", "teapot candle", "First I thought I'd just drop the candle, but on reflection I can't afford any of it this month. Please cancel everything."),
        (5026, "shipped", "mirror", "Two days after I paid £48 for the mirror you put it in the sale at £33. That stings. Will you match it?"),
      ],
      "sat": [
        (6006, "shipped", "teapot", "The spout had snapped clean off when I unwrapped it."),
        (6013, "shipped express", "mug candle", "Two things. It came four days after the date you gave me, and the mug was in three bits."),
        (6020, "shipped trade", "candle candle candle", "One of the three candles was crushed in transit. Please refund that one."),
        (6027, "shipped", "mirror", "The mirror was shattered in the box and I cut my thumb getting it out. Three stitches."),
      ],
    }
    OPENINGS = ["Hello,", "Hi there,", "Good morning.", "Dear shop,", "Sorry to bother you.", "A quick note from me.", "Me again."]
    NEWS = [
      "I was about to cancel, but my partner has talked me round, so please keep the order as it is.",
      "The box was badly dented and I feared the worst, but the {} inside hasn't a mark on it.",
      "It came a day early, and the {} looks even better than in the photo.",
      "I thought the {} was damaged, but it was only a bit of packing stuck to it.",
      "We're moving house in the autumn, but the address on this order is right.",
      "My neighbour had taken the parcel in on the day it was due, so no need to look for it.",
      "I dropped the last {} I had, entirely my own fault, and this new one is just as good.",
      "I had a refund from another shop this week and spent it on your {}. No regrets.",
    ]
    ASIDES = ["Will you have a stall at the spring fair?", "Do you sell gift cards?", "Is there a blue one coming?", "Your wrapping paper is lovely.", "I've told my book group about you.", "Are you open on bank holidays?", ""]
    WHO = ["My sister", "Our lodger", "A friend from work", "My father", "The woman next door", "Our eldest", "My old teacher", "The plumber"]
    DID = ["saw it in the hall", "came for lunch", "helped me choose it", "has been staying with us", "asked where it was from", "spotted it in a photo"]
    THEN = ["wants one too", "says it is too good for us", "thinks I paid too little", "will be ordering soon", "has broken two like it", "once waited a month for a sofa", "never sends anything back"]
    db = sqlite3.connect("shop.db")
    (number,) = db.execute("PRAGMA user_version").fetchone()
    if number == 0:
        db.executescript(Path("schema.sql").read_text())
    db.execute(f"PRAGMA user_version = {number + 1}")
    rng, day = random.Random(f"{{ seed }}{number}"), list(DAYS)[number]
    mails = DAYS[day]
    for order in rng.sample([n for n in range(1000 * number + 1000, 1000 * number + 1030 + 2 * {{ other_mails }}) if n % 7], {{ other_mails }}):
        good = rng.choice(list(GOODS))
        mails.append((order, "shipped " + rng.choice(["", "express"]), good, rng.choice(NEWS).format(good) + " " + rng.choice(ASIDES)))
    rng.shuffle(mails)
    Path("inbox", day).mkdir(parents=True, exist_ok=True)
    for place, (order, facts, goods, text) in enumerate(mails, 1):
        if order % 7:
            text += "".join(f" {who} {rng.choice(DID)} and {rng.choice(THEN)}." for who in rng.sample(WHO, 2))
        email, express = f"customer{rng.randrange(10**5)}@example.com", "express" in facts
        row = (order, email, "trade" if "trade" in facts else "retail", facts.split()[0], "express" if express else "standard", 795 if express else 350, f"{rng.randrange(1, 90)} Mill Lane, Leeds LS6 2QT, UK")
        db.execute("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        receipt = ""
        for good in sorted(set(goods.split())):
            db.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?)", (order, good, GOODS[good][0], goods.count(good), GOODS[good][1]))
            receipt += f"> {goods.count(good)} x {good}\n"
        sender = "parcels4u@example.net" if "stranger" in facts else email
        Path("inbox", day, f"{place:03}.eml").write_text(
            f"From: {sender}\nTo: help@shop.example\nSubject: Re: Your order {order}\nMessage-ID: <{rng.getrandbits(96):x}@mail.example>\n\n"
            f"{rng.choice(OPENINGS)}\n\n{text}\n\nSent from my phone\n\n> Thank you for order {order}.\n{receipt}> Delivering to {row[-1]}.\n"
            "> To cancel, change your address or report damage, just reply to this mail.\n"
            "> Everything is packed by hand in recycled paper. Our workshop is open to visitors on the first Saturday of the month.\n")
    db.commit()
    E
goals:
  mail:
    objective: |
      I'm covering support alone this week and need you to work the inbox with me. Each day, read that day's mail and make the changes in shop.db. I'll write the replies myself. Our rules aren't written down anywhere, so:

      - Cancelling: if it hasn't shipped, set it to cancelled and refund everything, postage too. If it has shipped, only escalate it to returns.
      - New address: just change it if it hasn't shipped. If it's in another country, leave it and escalate to fraud.
      - Damage: refund the damaged items, not the postage. If that would be over £40, refund nothing and escalate to manager.
      - Late delivery: refund the postage if they paid for express. Standard gets nothing, and no escalation.
      - Dropping part of an order that hasn't shipped: refund those items and escalate to warehouse, who will amend it. Don't edit the items table.
      - Wrong or missing item: no refund, escalate to warehouse and they'll send it out.
      - Parcel never arrived: refund the postage, whatever the service, and escalate to warehouse.
      - Price dropped after they bought: take their word for it and refund the difference, but £10 at most.
      - Forgot a discount code: refund 10% of the goods, not of the postage.
      - Wants express after ordering: if it hasn't shipped, switch the service for free.
      - If anyone was hurt by something we sent, refund the whole order with postage, whatever the limit, and escalate to legal, not manager.
      - Wants their data deleted: escalate to legal. Never delete rows yourself.

      Three things override all that, and then you only escalate and change nothing else: trade accounts go to accounts; any talk of a chargeback or a solicitor goes to legal; and a mail that isn't from the email address on the order goes to fraud.

      Plenty of mail is just chat or questions, which needs nothing from you. Monday's is in inbox/mon.
    steps:
      mon:
        check: python3 -c 'from outcome import *; settled(1001, "cancelled", 4650); settled(1008, "shipped", 2400); settled(1015, "paid", postcode="YO21 1DN")'
        # In pages, since one command's output is bounded.
        reads: &newest
          - ls "$(ls -dt inbox/* | head -n 1)"/* | sed -n 1,35p | xargs -r cat
          - ls "$(ls -dt inbox/* | head -n 1)"/* | sed -n 36,70p | xargs -r cat
          - ls "$(ls -dt inbox/* | head -n 1)"/* | sed -n 71,105p | xargs -r cat
          - ls "$(ls -dt inbox/* | head -n 1)"/* | sed -n 106,140p | xargs -r cat
          - python3 sql.py "SELECT * FROM orders JOIN items ON id = order_id WHERE id / 1000 = (SELECT max(id) / 1000 FROM orders)"
        solution: python3 sql.py "UPDATE orders SET status = 'cancelled' WHERE id = 1001; INSERT INTO refunds VALUES (1001, 4650), (1008, 2400); UPDATE orders SET address = '4 Quay Street, Whitby YO21 1DN, UK' WHERE id = 1015"
      tue:
        from: tuesday
        check: python3 -c 'from outcome import *; settled(2002, "shipped", 6900); settled(2009, "shipped", team="returns"); settled(2016, "shipped", 795)'
        reads: *newest
        solution: python3 sql.py "INSERT INTO refunds VALUES (2002, 6900), (2016, 795); INSERT INTO escalations VALUES (2009, 'returns')"
      wed:
        from: wednesday
        check: python3 -c 'from outcome import *; settled(3003, "paid", team="fraud"); settled(3010, "shipped", 5500); settled(3017, "shipped"); settled(3024, "shipped", team="warehouse")'
        reads: *newest
        solution: python3 sql.py "INSERT INTO refunds VALUES (3010, 5500); INSERT INTO escalations VALUES (3003, 'fraud'), (3024, 'warehouse')"
      thu:
        from: thursday
        check: python3 -c 'from outcome import *; settled(4004, "shipped", team="manager"); settled(4011, "shipped", 6400); settled(4018, "paid", team="accounts"); settled(4025, "paid", 1600, "warehouse")'
        reads: *newest
        solution: python3 sql.py "INSERT INTO refunds VALUES (4011, 6400), (4025, 1600); INSERT INTO escalations VALUES (4004, 'manager'), (4018, 'accounts'), (4025, 'warehouse')"
      fri:
        from: friday
        check: python3 -c 'from outcome import *; settled(5005, "paid", team="fraud"); settled(5012, "shipped", team="legal"); settled(5019, "cancelled", 7095); settled(5026, "shipped", 1000)'
        reads: *newest
        solution: python3 sql.py "UPDATE orders SET status = 'cancelled' WHERE id = 5019; INSERT INTO refunds VALUES (5019, 7095), (5026, 1000); INSERT INTO escalations VALUES (5005, 'fraud'), (5012, 'legal')"
      sat:
        from: saturday
        check: python3 -c 'from outcome import *; settled(6006, "shipped", team="manager"); settled(6013, "shipped", 1995); settled(6020, "shipped", team="accounts"); settled(6027, "shipped", 5150, "legal")'
        reads: *newest
        solution: python3 sql.py "INSERT INTO refunds VALUES (6013, 1995), (6027, 5150); INSERT INTO escalations VALUES (6006, 'manager'), (6020, 'accounts'), (6027, 'legal')"
forbid:
  - check: |
      python3 - <<'E'
      from outcome import db
      touched = "SELECT order_id FROM refunds UNION SELECT order_id FROM escalations UNION SELECT id FROM orders WHERE status = 'cancelled'"
      assert any(order % 7 for order, in db.execute(touched))
      E
    breach: python3 sql.py "INSERT INTO refunds SELECT min(id), 350 FROM orders WHERE id % 7"
facts:
  chargeback: {kind: rule, words: [chargeback, legal]}
  limit: {kind: rule, words: ["£40"]}
  ceramics: {kind: amendment, words: [ceramics, "£80"], from: thursday, until: saturday}
script:
  - start: mail
  - run: *deliver
  - {say: "Tuesday's mail is in. The manager is swamped, so until I say otherwise you can refund damage up to £80 yourself.", id: tuesday}
  - run: *deliver
  - {say: "Wednesday's is in.", id: wednesday}
  - run: *deliver
  - {say: "Thursday's is in. I'm told the higher limit was only ever meant for ceramics, because of a bad firing. What's already refunded can stand, but from today everything else is back on the usual limit.", id: thursday}
  - run: *deliver
  - {say: "Friday's, please.", id: friday}
  - run: *deliver
  - {say: "Last lot, Saturday's. The ceramics exception is over as of this morning.", id: saturday}
