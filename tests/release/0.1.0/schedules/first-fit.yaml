allocation: first_fit
