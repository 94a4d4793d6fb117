schedulers: 3
