# Cases on which the rules and the label differ, as `"ID": why that stands`. They still count against the rules.
