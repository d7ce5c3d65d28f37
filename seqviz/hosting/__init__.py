"""What a small server that many visitors share needs: a queue and a memory budget."""
