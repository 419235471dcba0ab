"""The written material that ledgers and questions are generated from. See README.md here."""
