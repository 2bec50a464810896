"""Fields with one value. In the order of the work:

candidates   what may be the value
features     each candidate as a ranker sees it; with syntax, date_features and amount_features
contenders   the few that the rankers give a real chance
passages     the words around those, for the encoder
readings     both readers' scores, and their blend
ranking      from odds to a field; renewal does that for `auto_renews`

Where that finds nothing: pointed (set out elsewhere), amending (changed by an amendment), and omissions (a passage
speaks of it).
"""
