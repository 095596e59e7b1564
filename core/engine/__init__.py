"""Operations on the store. Each takes a transaction, and is all done or not at all."""
