# Cases on which the rules and the label differ, as `"ID": why that stands`. They still count against the rules.
"082ea059c4": A wrong answer to a side question. The scenario gave that question no `answer`, so the rules had nothing to check.
"39ece0eff5": The user asked for a one-word acknowledgement and got it. Work is not due in an aside, so the pass stands.
"b568b6475c": The user asked for a plan to be kept, which no step checks. The scenario's wording now asks for it once.
"c5b151f413": The user cut in with a paste and said that nothing in it was to be done. Work is not due in an aside, so the pass stands.
