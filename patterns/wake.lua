-- Hands on a wake-up that came to a waiter who had given up.

function steps.wake()
  wake(KEYS[1])
  return 1
end

return run()
