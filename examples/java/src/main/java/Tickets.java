import java.time.Duration;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RBucket;
import org.redisson.api.RLock;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * Eight buyers want three tickets. A rate limiter lets five of them in, and a lock keeps any ticket
 * from being sold twice.
 *
 * <p>Start ruddle-server, and run: mvn -q compile exec:java -Dexec.args=redis://127.0.0.1:6379
 */
public class Tickets {
  public static void main(String[] arguments) {
    Config config = new Config();
    config.useSingleServer().setAddress(arguments[0]);
    RedissonClient redisson = Redisson.create(config);

    redisson.getBucket("tickets:left").set(3);
    RRateLimiter door = redisson.getRateLimiter("tickets:door");
    door.trySetRate(RateType.OVERALL, 5, Duration.ofMinutes(1));

    int[] admitted = IntStream.range(0, 8).parallel().filter(buyer -> door.tryAcquire()).toArray();
    long sold = IntStream.of(admitted).parallel().filter(buyer -> buy(redisson)).count();
    System.out.printf("%d of 8 buyers were let in, and %d tickets were sold%n", admitted.length, sold);
    redisson.shutdown();
  }

  static boolean buy(RedissonClient redisson) {
    // Redisson renews the lock's lease for as long as this process lives.
    RLock lock = redisson.getLock("tickets:lock");
    lock.lock();
    try {
      RBucket<Integer> tickets = redisson.getBucket("tickets:left");
      int left = tickets.get();
      tickets.set(Math.max(left - 1, 0));
      return left > 0;
    } finally {
      lock.unlock();
    }
  }
}
