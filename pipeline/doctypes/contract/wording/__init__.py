"""Fields that are read by their wording: the title, the cap on liability, the signatures, and what is amended."""
