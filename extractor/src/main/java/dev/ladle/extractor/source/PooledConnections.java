package dev.ladle.extractor.source;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.ladle.common.run.Waits;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Lends a bounded number of connections. */
public final class PooledConnections implements AutoCloseable {
  private final HikariDataSource pool;
  // The pool's own wait would time out while other threads are still reading.

  private final Semaphore free;
  private final Function<SQLException, SourceException> failure;

  /** Connects at once. {@code failure} puts the driver's errors into words. */
  public PooledConnections(
      HikariConfig config, int most, Function<SQLException, SourceException> failure) {
    this.failure = failure;
    free = new Semaphore(most, true);
    config.setPoolName("ladle");
    config.setMaximumPoolSize(most);
    config.setMinimumIdle(1);
    try {
      pool = new HikariDataSource(config);
    } catch (HikariPool.PoolInitializationException e) {
      throw failure.apply(e.getCause() instanceof SQLException cause ? cause : new SQLException(e));
    }
  }

  /** Makes a session of a connection. The session gives it back. */
  public interface Opener<S> {
    S open(Connection pooled) throws SQLException;
  }

  /** Borrows several at once, so that two callers cannot each hold half of what they need. */
  public <S> List<S> borrow(int count, Opener<S> opener) {
    Waits.Wait wait = Waits.on(() -> "one of the run's connections to be free");
    try (wait) {
      free.acquire(count);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stopped();
    }
    List<Connection> taken = new ArrayList<>();
    List<S> sessions = new ArrayList<>();
    try {
      while (sessions.size() < count) {
        taken.add(pool.getConnection());
        sessions.add(opener.open(taken.get(sessions.size())));
      }
      return sessions;
    } catch (SQLException e) {
      throw Thread.currentThread().isInterrupted() ? stopped() : failure.apply(e);
    } finally {
      if (sessions.size() < count) {
        taken.forEach(pool::evictConnection);
        free.release(count);
      }
    }
  }

  private static UncheckedIOException stopped() {
    return new UncheckedIOException(new InterruptedIOException("The run was stopped."));
  }

  public void takeBack(Connection pooled, boolean reusable) {
    try {
      if (reusable) {
        pooled.close();
      } else {
        pool.evictConnection(pooled);
      }
    } catch (SQLException e) {
      pool.evictConnection(pooled);
    } finally {
      free.release();
    }
  }

  /** Closes the connections that are not in use. */
  public void releaseIdle() {
    pool.getHikariConfigMXBean().setMinimumIdle(0);
    pool.getHikariPoolMXBean().softEvictConnections();
  }

  @Override
  public void close() {
    pool.close();
  }
}
