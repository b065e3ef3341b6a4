package dev.ladle.it.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.extractor.mysql.connection.MySqlLogin;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However the password is given, and however the run ends, it is written nowhere. */
class PasswordIT {
  private static final String SECRET = "Zq7hunter2";
  private static TestDatabase database;
  private static String address;
  @TempDir Path root;

  @BeforeAll
  static void createAccount() throws Exception {
    database = Tables.numbered(10);
    database.execute(
        "CREATE USER etl IDENTIFIED BY '"
            + SECRET
            + "'; GRANT SELECT ON "
            + database.name()
            + ".* TO etl");
    address = database.server().host() + ":" + database.server().port();
  }

  /** Fills in the words in capitals. */
  private static String url(String pattern) {
    return "jdbc:mysql://"
        + pattern
            .replace("HOST", database.server().host())
            .replace("PORT", "" + database.server().port())
            .replace("DB", database.name())
            .replace("PASSWORD", SECRET);
  }

  private void assertNowhere(Ladle.Run run) throws IOException {
    assertThat(run.out() + run.err()).doesNotContain(SECRET);
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file :
          files.filter(Files::isRegularFile).filter(file -> !file.endsWith("password")).toList()) {
        assertThat(Files.readString(file, ISO_8859_1)).as(file.toString()).doesNotContain(SECRET);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HOST:PORT/DB?user=etl&password=PASSWORD",
        "HOST:PORT/DB?password=PASSWORD&user=etl",
        "etl:PASSWORD@HOST:PORT/DB",
        "(host=HOST,port=PORT,password=PASSWORD,user=etl)/DB",
        "(password=PASSWORD,host=HOST,port=PORT,user=etl)/DB",
        "address=(host=HOST)(port=PORT)(user=etl)(password=PASSWORD)/DB"
      })
  void aPasswordInTheUrlWorksAndCanBeTakenOut(String pattern) throws Exception {
    assertNowhere(
        Copier.SYNC
            .copy(root, "--connect", url(pattern), "--table", "t", "--verbose", "--json")
            .run()
            .succeeded());
    String bare = new MySqlLogin(url(pattern), null, null, Map.of()).urlWithoutPassword();
    assertThat(bare).doesNotContain(SECRET);
    Ladle.run("list-tables", "--connect", bare, "--password", SECRET).succeeded();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HOST:PORT/DB?user=nobody&password=PASSWORD",
        "etl:PASSWORD@HOST:PORT/missing",
        "etl:PASSWORD@HOST:port/DB",
        "HOST:PORT/DB?user=etl&password=PASSWORD%zz",
        "HOST:PORT/DB?user=etl&password=PASSWORD&sslMode=perhaps",
        "HOST:PORT/DB?user=etl;password=PASSWORD",
        "HOST:PORT/DB;user=etl;password=PASSWORD",
        "HOST:PORT/DB&user=etl&password=PASSWORD",
        "HOST:PORT/DB?useSSL=true?password=PASSWORD",
        "etl:PASSWORD/x@HOST:PORT/DB",
        "etl:PASSWORD#@HOST:PORT/DB"
      })
  void aFailedLoginDoesNotRepeatIt(String pattern) throws Exception {
    assertNowhere(
        Copier.IMPORT
            .copy(root, "--connect", url(pattern), "--table", "t", "--verbose", "--json")
            .run()
            .exited(exitOf(pattern)));
  }

  private static int exitOf(String pattern) {
    return pattern.matches(".*(nobody|missing|perhaps).*") ? 1 : 2;
  }

  @Test
  void theLibrariesLogsDoNotHoldIt() throws Exception {
    Ladle.Run run =
        Ladle.start(
                Map.of(),
                Copier.IMPORT.arguments(
                    root,
                    "--connect",
                    url("HOST:PORT/DB?user=etl&password=PASSWORD"),
                    "--table",
                    "t",
                    "--verbose"))
            .finish()
            .succeeded();
    assertThat(run.err()).contains("Hikari");
    assertNowhere(run);
  }

  @Test
  void aPasswordFileWorksAndAWrongOneNamesTheRemedy() throws Exception {
    Path file = Files.writeString(root.resolve("password"), SECRET + "\r\n");
    List<Object> login =
        List.of(
            "--connect",
            database.url(),
            "--username",
            "etl",
            "--password-file",
            file,
            "--table",
            "t");
    assertNowhere(Copier.SYNC.copy(root, login, "--verbose").run().succeeded());
    Files.writeString(file, SECRET + "x");
    assertNowhere(
        Copier.SYNC.copy(root, login).run().refused(address, "refused the login", "--username"));
  }
}
