"""What can be said of a term without a search. It only proposes: no verdict rests on it."""
