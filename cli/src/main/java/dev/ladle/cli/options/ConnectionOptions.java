package dev.ladle.cli.options;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.sqoop.SmallText;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How to log in to a database. */
public final class ConnectionOptions {
  private static final int MAX_PASSWORD_BYTES = 4096;

  @Option(
      names = "--connect",
      paramLabel = "URL",
      description =
          "The database, as in jdbc:mysql://host:3306/shop or jdbc:postgresql://host/shop.")
  private List<String> urls = new ArrayList<>();

  @Option(names = "--username", paramLabel = "NAME", description = "The database account.")
  private @Nullable String username;

  @Option(
      names = "--password-file",
      paramLabel = "PATH",
      description = "A file that holds the password. LADLE_PASSWORD can hold it instead.")
  private @Nullable String passwordFile;

  @Option(
      names = "--password",
      paramLabel = "TEXT",
      description = "The password itself, which other users of this machine can see.")
  private @Nullable String password;

  @Option(names = "-P", description = "Ask for the password.")
  private boolean prompt;

  @Option(
      names = "--password-alias",
      paramLabel = "NAME",
      description = "The password's name in Hadoop's credential provider.")
  private @Nullable String passwordAlias;

  @Option(
      names = "--connection-param-file",
      paramLabel = "FILE",
      description = "A local properties file with settings for the JDBC driver.")
  private @Nullable Path parameterFile;

  @Mixin private ConnectorOptions connector = new ConnectorOptions();

  private @Nullable List<Login> read;

  public boolean isGiven() {
    return !urls.isEmpty();
  }

  /** Returns the database that the first URL names. */
  public Optional<String> database() {
    return urls.stream()
        .findFirst()
        .flatMap(url -> Sources.login(url, null, null, Map.of()).database());
  }

  public Login login(CommandContext context, Storage storage) throws IOException {
    if (urls.size() > 1) {
      throw new UsageException(
          "--connect is given more than once. Only sync and verify read several servers.");
    }
    return logins(context, storage).get(0);
  }

  /**
   * Returns one for each {@code --connect}. Many tables may ask, and the password is fetched once.
   */
  public synchronized List<Login> logins(CommandContext context, Storage storage)
      throws IOException {
    if (read == null) {
      read = readLogins(context, storage);
    }
    return read;
  }

  private List<Login> readLogins(CommandContext context, Storage storage) throws IOException {
    if (urls.isEmpty()) {
      throw new UsageException(
          "--connect is missing. Give the database, as in --connect jdbc:mysql://host:3306/shop.");
    }
    String secret = password(context, storage);
    Map<String, String> properties = driverProperties();
    List<Login> logins =
        urls.stream()
            .map(url -> Sources.login(url, username, secret, properties, connector.read()))
            .toList();
    connector.check(logins, context.reporter());
    return logins;
  }

  private @Nullable String password(CommandContext context, Storage storage) throws IOException {
    if (Stream.of(password, passwordFile, passwordAlias).filter(Objects::nonNull).count()
            + (prompt ? 1 : 0)
        > 1) {
      throw new UsageException(
          "Give only one of --password, --password-file, --password-alias and -P.");
    }
    if (passwordFile != null) {
      return readPassword(storage.resolve(passwordFile), context.reporter());
    }
    if (passwordAlias != null) {
      return storage.credential(passwordAlias);
    }
    if (prompt) {
      return context.typedPassword().updateAndGet(typed -> typed == null ? ask() : typed);
    }
    return password != null ? password : context.environment().get("LADLE_PASSWORD");
  }

  private static String readPassword(Location file, Reporter reporter) {
    try {
      String text =
          SmallText.read(file.read(), MAX_PASSWORD_BYTES).replaceFirst("[\r\n]\\s*\\z", "");
      if (text.isEmpty()) {
        reporter.warning(
            Warning.PASSWORD_FILE,
            "--password-file " + file + " is empty, so the login has no password.");
      } else if (!text.equals(text.strip()) || text.lines().count() > 1) {
        reporter.warning(
            Warning.PASSWORD_FILE,
            "--password-file "
                + file
                + " has several lines, or white space around its text. All of that counts as the"
                + " password.");
      }
      return text;
    } catch (IOException e) {
      throw new LadleException(
          e,
          "Cannot read --password-file %s: %s. Check the path; beside HDFS, a local file needs"
              + " file://.",
          file,
          Storage.reason(e));
    }
  }

  @SuppressWarnings("SystemConsoleNull") // It is null without a terminal on Java 17.
  private static String ask() {
    Console console = System.console();
    char[] typed = console == null ? null : console.readPassword("Enter password: ");
    if (typed == null) {
      throw new UsageException("-P needs a terminal. Use --password-file or LADLE_PASSWORD.");
    }
    return new String(typed);
  }

  private Map<String, String> driverProperties() {
    return parameterFile == null
        ? new HashMap<>()
        : PropertiesFile.read(parameterFile, "--connection-param-file");
  }
}
