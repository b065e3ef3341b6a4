package dev.ladle.extractor.registry;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.mysql.MySqlSource;
import dev.ladle.extractor.mysql.connection.MySqlLogin;
import dev.ladle.extractor.mysql.connection.Session;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The databases that Ladle reads. This is the only class that names their implementations. */
public final class Sources {
  private Sources() {}

  /** Checks the URL, without connecting. */
  public static Login login(
      String url,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> properties) {
    return new MySqlLogin(url, user, password, properties);
  }

  /** Connects at once, so that a wrong login fails before anything is written. */
  public static SourceDatabase connect(Login login, int maxConnections, Reporter reporter) {
    return new MySqlSource((MySqlLogin) login, maxConnections, reporter);
  }

  /** Ends the statements of interrupted threads, in every open database. */
  public static void abortInterrupted() {
    Session.abortInterrupted();
  }
}
