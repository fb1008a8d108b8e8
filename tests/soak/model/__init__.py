"""What was written and what each pod read, held against the promises.

It imports nothing of restamp, computes no digest, and takes restamp's word for nothing. It sees
when a record is written, and works out by itself what that record may rightly say. All objects are
in one store, so revisions put every write in one order.
"""
