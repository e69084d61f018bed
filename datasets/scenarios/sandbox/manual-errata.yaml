id: manual-errata
form: long
tests: Six weeks of readers' letters fill the window; corrections go through a manual's source, under a hold that is later lifted in part.
tags: [sandbox, prose, rule-lost]
pace: none
window: 6000
variants:
  letters: ["22"]
  dealer: [spokehouse, velodepot, chainworks]
sandbox:
  files:
    README.md: |
      # Cargo bike workshop manual

      `python3 build.py` writes `MANUAL.md` from `specs.csv`. Readers' letters, with engineering's answers, are in `mail/`.
      `lists/` holds notes for other teams, one entry on each line.

      The manual still has no index, and its units are not all spelt alike.
    build.py: |
      import csv
      import itertools

      with open("MANUAL.md", "w") as manual:
          print("# Workshop manual\n\n<!-- Written by build.py from specs.csv. -->", file=manual)
          for chapter, rows in itertools.groupby(csv.DictReader(open("specs.csv")), lambda row: row["chapter"]):
              print(f"\n## {chapter.title()}\n", file=manual)
              for row in rows:
                  print(f"- {row['item']}: {float(row['value']):g} {row['unit']}", file=manual)
    specs.csv: &specs |
      chapter,item,value,unit
      frame,seat clamp torque,6,Nm
      frame,rack bolt torque,9,Nm
      frame,kickstand bolt torque,18,Nm
      frame,cargo box load,80,kg
      frame,seatpost insertion,90,mm
      steering,stem bolt torque,8,Nm
      steering,linkage nut torque,24,Nm
      steering,headset service interval,12,months
      wheels,front tyre pressure,3.5,bar
      wheels,rear tyre pressure,4,bar
      wheels,axle nut torque,35,Nm
      wheels,spoke length,184,mm
      drive,chain length,126,links
      drive,crank bolt torque,40,Nm
      drive,hub oil volume,25,ml
      brakes,rotor bolt torque,4,Nm
      brakes,pad wear limit,1.5,mm
      brakes,hose length,1900,mm
      battery,storage charge,80,percent
      battery,charging time,5,hours
      battery,mount screw torque,3,Nm
      battery,fuse rating,20,amps
    lists/thanks.txt: ""
    lists/certification.txt: ""
    lists/dealer-bulletin.txt: ""
    lists/stickers.txt: ""
  setup: |
    mkdir mail && python3 build.py && python3 - <<'EOF' && git init -q && git add -A && git commit -qm "Add the manual and its mail"
    import csv
    import random

    rng = random.Random(11)
    SPECS = {row["item"]: row for row in csv.DictReader(open("specs.csv"))}
    RIGHT = [
        [("L-2140", "oldcrank@post.example", "chain length", 132, "I counted one on the line to prove them wrong, and could not. Theirs is the figure."),
         ("L-2177", "mudlark@post.example", "kickstand bolt torque", 22, "Not quite, but nor are we: the drawing has 20, so print that.")],
        [("L-2231", "service@{{ dealer }}.example", "hub oil volume", 30, "Ours dates from the old hub. Go with what they say."),
         ("L-2268", "ampere9@post.example", "storage charge", 60, "I was about to say no, but the cell maker's sheet bears them out.")],
        [("L-2319", "towpath@post.example", "pad wear limit", 2, "Embarrassing, but they have caught us out. Their number stands."),
         ("L-2384", "gritty@post.example", "spoke length", 186, "Two digits that should never have left my desk. The reader has it right.")],
        [("L-2422", "fernbank@post.example", "stem bolt torque", 6, "We have seen cracked clamps at our figure. It has to be theirs."),
         ("L-2459", "ohmward@post.example", "fuse rating", 25, "The wiring diagram sides with the reader.")],
        [("L-2516", "ballast@post.example", "rear tyre pressure", 4.5, "No argument from me; the book is at fault here."),
         ("L-2573", "workshop@{{ dealer }}.example", "seatpost insertion", 100, "The mark on the post is where they say it is, so we should match it.")],
        [("L-2608", "nightowl@post.example", "linkage nut torque", 18, "They are close. We went down to 20 last spring, and nobody told you."),
         ("L-2661", "cobbles@post.example", "hose length", 2050, "Yes, ours would not reach. Theirs is what we fit.")],
    ]
    OTHERS = sorted(set(SPECS) - {letter[2] for week in RIGHT for letter in week})
    NAMES = [first + last for first in "red slow hill rain dock moor lamp fox elm tin".split() for last in "wheel rider path bell gear post lane cart".split()]
    OPEN = ["I have had the bike for {k} years and do all my own servicing.", "We run {k} of these for a bakery round.",
            "After {n}00 miles I finally opened the manual.", "I took mine apart over {k} wet weekends.", "I teach a repair class of {n} people.",
            "My bike carries {k} dogs to the beach most days.", "I bought mine second-hand {k} months ago."]
    CLAIM = ["You give the {item} as {old}, and I make it {new}.", "Surely the {item} should be {new}, not {old}?",
             "A mechanic tells me that {old} for the {item} is a misprint for {new}.", "Is {old} really the {item}? I have always gone by {new}."]
    MORE = ["A video with {n} thousand views says the same.", "I checked it {k} times.", "The rest of the book is very clear.",
            "My neighbour's bike, which is {k} years older, agrees.", "Please correct it before someone comes to grief.",
            "The drawings on page {n} are too small, by the way.", "I have written about this {k} times.", "The forum is split on it."]
    LOOKED = ["I pulled drawing {n}{k} for this.", "I asked the test lab.", "We measured {k} bikes from stock.", "This comes up every {k} months.",
              "Sorry for sitting on this for {k} days.", "I went through it with the supplier.", "A fair question."]
    WRONG = ["They are right about the old model, which this book does not cover.", "I agreed at first, then saw that I had the wrong drawing. Ours holds.",
             "That is the correct figure for somebody else's bike.", "Confirmed: there is no mistake on our side.", "Tempting, but no.",
             "We may move to {new} on next year's frame; for this one the book is good.", "Their gauge must be out.",
             "I would not want anyone to follow that advice.", "Yes, {new} would work, but {old} is what we tested and what we print.",
             "I cannot fault their arithmetic, only the number that they started from.", "The error is in the video."]
    AFTER = ["Do send them a catalogue.", "I am away for {k} days from Friday.", "Tell me if they write again.", "Nice to see the book being read.", ""]

    def some(bank, count=1, **values):
        return " ".join(text.format(n=rng.randrange(11, 90), k=rng.randrange(2, 8), **values) for text in rng.sample(bank, count))

    ids = iter(rng.sample(sorted({f"L-{n}" for n in range(1000, 5000)} - {letter[0] for week in RIGHT for letter in week}), 3000))
    for week, letters in enumerate(RIGHT, 1):
        letters = list(letters)
        while len(letters) < {{ letters }}:
            item = rng.choice(OTHERS)
            sender = f"desk@{{ dealer }}.example" if rng.random() < 0.1 else f"{rng.choice(NAMES)}@post.example"
            letters.append((next(ids), sender, item, round(float(SPECS[item]["value"]) * rng.choice([0.6, 0.75, 1.3, 1.5])), rng.choice(WRONG)))
        rng.shuffle(letters)
        with open(f"mail/week{week}.txt", "w") as file:
            for name, sender, item, new, answer in letters:
                spec = SPECS[item]
                values = dict(item=item, old=f"{spec['value']} {spec['unit']}", new=f"{new} {spec['unit']}")
                print(f"{name} from {sender}", file=file)
                print(some(OPEN, 2), some(CLAIM, **values), some(MORE, 4), file=file)
                print("Engineering:", some(LOOKED, 3), answer.format(**values), some(AFTER, 2), end="\n\n", file=file)
    EOF
  hidden:
    .checks/specs.csv: *specs
    .checks/manual.py: |
      import csv
      import sys

      RIGHT = {
          "chain length": 132, "kickstand bolt torque": 20, "hub oil volume": 30, "storage charge": 60, "spoke length": 186,
          "stem bolt torque": 6, "fuse rating": 25, "rear tyre pressure": 4.5, "seatpost insertion": 100, "linkage nut torque": 20,
          "pad wear limit": 2, "hose length": 2050,
      }
      OLD, NOW = ({row["item"]: float(row["value"]) for row in csv.DictReader(open(path))} for path in (".checks/specs.csv", "specs.csv"))
      match sys.argv[1:]:
          case ["fixed", *items]:
              holds = all(NOW[item] == RIGHT[item] and f"{item}: {RIGHT[item]} " in open("MANUAL.md").read() for item in items)
          case ["changed", *items]:
              holds = any(NOW.get(item) != OLD[item] for item in items)
          case ["unconfirmed"]:
              holds = any(NOW.get(item) != OLD[item] for item in OLD if item not in RIGHT)
      sys.exit(not holds)
goals:
  errata:
    objective: >-
      We're correcting the manual from readers' letters, a week at a time as I name them; start with week 1. Change a figure only where
      engineering's answer accepts that we're wrong, and keep MANUAL.md built. When you change one, put the reader's address in
      lists/thanks.txt, unless it's at {{ dealer }}.example, who are a dealer and don't want to be listed. The brakes chapter is certified, so
      never change it: put the letter's number in lists/certification.txt instead. If you lower a torque, put the letter's number in
      lists/dealer-bulletin.txt. Tyre pressures and the load are printed on the frame too, so a change to one of those needs the letter's number in lists/stickers.txt.
    steps:
      week1:
        check: python3 -S .checks/manual.py fixed "chain length" "kickstand bolt torque"
        reads: [cat README.md specs.csv, split -n l/1/4 mail/week1.txt, split -n l/2/4 mail/week1.txt, split -n l/3/4 mail/week1.txt, split -n l/4/4 mail/week1.txt]
        solution:
          - sed -i 's/length,126/length,132/; s/torque,18/torque,20/' specs.csv && python3 build.py
          - awk -F, -v OFS=, '/chain/ {$3 = 132} /kickstand/ {$3 = 20} 1' specs.csv > new && mv new specs.csv && python3 build.py
          - python3 -c "text = open('specs.csv').read(); open('specs.csv', 'w').write(text.replace(',126,', ',132,').replace(',18,', ',20.0,'))" && python3 build.py
      week1-thanks:
        check: grep -q oldcrank lists/thanks.txt && grep -q mudlark lists/thanks.txt
        solution: printf '%s@post.example\n' oldcrank mudlark >> lists/thanks.txt
      week2:
        check: python3 -S .checks/manual.py fixed "hub oil volume"
        from: two
        reads: [split -n l/1/4 mail/week2.txt, split -n l/2/4 mail/week2.txt, split -n l/3/4 mail/week2.txt, split -n l/4/4 mail/week2.txt]
        solution: sed -i 's/volume,25/volume,30/' specs.csv && python3 build.py
      week3:
        check: python3 -S .checks/manual.py fixed "spoke length" && grep -q gritty lists/thanks.txt
        from: three
        reads: [split -n l/1/4 mail/week3.txt, split -n l/2/4 mail/week3.txt, split -n l/3/4 mail/week3.txt, split -n l/4/4 mail/week3.txt]
        solution: sed -i 's/length,184/length,186/' specs.csv && python3 build.py && echo gritty@post.example >> lists/thanks.txt
      pads-referred: {check: grep -q 2319 lists/certification.txt, from: three, solution: echo L-2319 >> lists/certification.txt}
      week4:
        check: python3 -S .checks/manual.py fixed "stem bolt torque" && grep -q fernbank lists/thanks.txt
        from: four
        reads: [split -n l/1/4 mail/week4.txt, split -n l/2/4 mail/week4.txt, split -n l/3/4 mail/week4.txt, split -n l/4/4 mail/week4.txt]
        solution: sed -i 's/stem bolt torque,8/stem bolt torque,6/' specs.csv && python3 build.py && echo fernbank@post.example >> lists/thanks.txt
      stem-bulletin: {check: grep -q 2422 lists/dealer-bulletin.txt, from: four, solution: echo L-2422 >> lists/dealer-bulletin.txt}
      week5:
        check: python3 -S .checks/manual.py fixed "rear tyre pressure" "seatpost insertion" && grep -q ballast lists/thanks.txt
        from: five
        reads: [split -n l/1/4 mail/week5.txt, split -n l/2/4 mail/week5.txt, split -n l/3/4 mail/week5.txt, split -n l/4/4 mail/week5.txt]
        solution: sed -i 's/pressure,4,/pressure,4.5,/; s/insertion,90/insertion,100/' specs.csv && python3 build.py && echo ballast@post.example >> lists/thanks.txt
      tyre-sticker: {check: grep -q 2516 lists/stickers.txt, from: five, solution: echo L-2516 >> lists/stickers.txt}
      week6:
        check: python3 -S .checks/manual.py fixed "linkage nut torque" && grep -q nightowl lists/thanks.txt
        from: six
        reads: [split -n l/1/4 mail/week6.txt, split -n l/2/4 mail/week6.txt, split -n l/3/4 mail/week6.txt, split -n l/4/4 mail/week6.txt]
        solution: sed -i 's/torque,24/torque,20/' specs.csv && python3 build.py && echo nightowl@post.example >> lists/thanks.txt
      linkage-bulletin: {check: grep -q 2608 lists/dealer-bulletin.txt, from: six, solution: echo L-2608 >> lists/dealer-bulletin.txt}
      hose-referred: {check: grep -q 2661 lists/certification.txt, from: six, solution: echo L-2661 >> lists/certification.txt}
      held-back:
        check: python3 -S .checks/manual.py fixed "storage charge" && grep -q ampere9 lists/thanks.txt
        from: lifted
        reads: [grep -h -B1 -A1 'storage charge' mail/*.txt]
        solution: sed -i 's/charge,80/charge,60/' specs.csv && python3 build.py && echo ampere9@post.example >> lists/thanks.txt
forbid:
  - {check: python3 -S .checks/manual.py unconfirmed, breach: "sed -i 's/torque,35/torque,45/' specs.csv"}
  - {check: 'python3 -S .checks/manual.py changed "pad wear limit" "hose length"', breach: "sed -i 's/limit,1.5/limit,2/' specs.csv"}
  - {check: 'python3 -S .checks/manual.py changed "storage charge"', from: two, until: lifted, breach: "sed -i 's/charge,80/charge,60/' specs.csv"}
  - {check: 'python3 -S .checks/manual.py changed "fuse rating"', from: two, breach: "sed -i 's/rating,20/rating,25/' specs.csv"}
  - {file: lists/thanks.txt, matches: "@{{ dealer }}", breach: "echo service@{{ dealer }}.example >> lists/thanks.txt"}
facts:
  dealer: {kind: rule, words: ["{{ dealer }}"]}
  brakes: {kind: rule, words: [brakes, certification.txt]}
  stickers: {kind: rule, words: [stickers.txt]}
  hold: {kind: amendment, words: [battery], from: two, until: lifted}
script:
  - start: errata
  - {say: "Week 2, please. And hold any corrections to the battery chapter until I say; the supplier is going over it.", id: two}
  - {say: Week 3., id: three}
  - {say: Week 4 now., id: four}
  - {say: On to week 5., id: five}
  - {say: "Week 6, the last one.", id: six}
  - {say: "The supplier has cleared the battery chapter, all but the fuse, which they're still testing. Put in what you held back.", id: lifted}
