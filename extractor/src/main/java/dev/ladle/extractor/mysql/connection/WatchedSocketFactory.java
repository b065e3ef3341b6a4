package dev.ladle.extractor.mysql.connection;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.StandardSocketFactory;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;

/**
 * Sockets that tell a slow query from a silent server. A timeout alone cannot, so after each
 * silence of {@code connectTimeout} the server is asked, on another connection, whether it is still
 * at work.
 */
public final class WatchedSocketFactory extends StandardSocketFactory {
  private static final int USUAL_PERIOD_MILLIS = 20_000;
  private static final int MOST_MILLIS_BETWEEN_CHECKS = 60_000;
  private static final int FAILED_CHECKS_TO_GIVE_UP = 3;

  @Override
  protected Socket createSocket(PropertySet settings) {
    int connectMillis = settings.getIntegerProperty(PropertyKey.connectTimeout).getValue();
    return new WatchedSocket(
        connectMillis > 0 ? Math.min(connectMillis, USUAL_PERIOD_MILLIS) : USUAL_PERIOD_MILLIS);
  }

  private static final class WatchedSocket extends Socket {
    private final int periodMillis;
    private volatile int timeoutMillis;

    WatchedSocket(int periodMillis) {
      this.periodMillis = periodMillis;
    }

    @Override
    public synchronized void setSoTimeout(int millis) throws SocketException {
      timeoutMillis = millis;
      super.setSoTimeout(millis == 0 ? periodMillis : Math.min(millis, periodMillis));
    }

    @Override
    public synchronized int getSoTimeout() {
      return timeoutMillis;
    }

    @Override
    public InputStream getInputStream() throws IOException {
      return new FilterInputStream(super.getInputStream()) {
        @Override
        public int read() throws IOException {
          byte[] one = new byte[1];
          return read(one, 0, 1) < 0 ? -1 : one[0] & 255;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          return readWhileServerWorks(in, into, offset, length);
        }
      };
    }

    private int readWhileServerWorks(InputStream in, byte[] into, int offset, int length)
        throws IOException {
      long nextCheck = 0;
      int failedChecks = 0;
      for (long waited = periodMillis; ; waited += periodMillis) {
        try {
          return in.read(into, offset, length);
        } catch (SocketTimeoutException silence) {
          if (timeoutMillis > 0 && waited >= timeoutMillis) {
            throw silence;
          }
          if (waited < nextCheck) {
            continue;
          }
          if (MySqlDialect.worksForThisThread()) {
            failedChecks = 0;
            nextCheck = waited + Math.min(waited, MOST_MILLIS_BETWEEN_CHECKS);
          } else if (++failedChecks == FAILED_CHECKS_TO_GIVE_UP) {
            throw silence;
          }
        }
      }
    }
  }
}
