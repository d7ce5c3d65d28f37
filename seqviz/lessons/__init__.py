"""The computing behind each page: real torch calls, with no UI and no markup."""
