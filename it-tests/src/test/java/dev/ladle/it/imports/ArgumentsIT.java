package dev.ladle.it.imports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sqoop's ways with a command line, and passwords in all their forms. */
class ArgumentsIT extends Shop {
  private static final String PASSWORD = "s3cr3t-Zq7 é";
  private static final String TELLTALE = "s3cr3t";

  private List<Object> asUser() throws SQLException {
    database.execute(
        "CREATE USER "
            + database.name()
            + " IDENTIFIED BY '"
            + PASSWORD
            + "'; GRANT SELECT ON "
            + database.name()
            + ".* TO "
            + database.name());
    return List.of(
        "--connect",
        database.url(),
        "--username",
        database.name(),
        "--table",
        "orders",
        "--target-dir",
        out);
  }

  @Test
  void takesSqoopsSpellingsAndNamesWhatItIgnores() throws Exception {
    Ladle.Run run =
        load("-D mapreduce.job.queuename=etl -libjars a.jar -table orders --m 1 -m 3 --driver"
                + " com.mysql.jdbc.Driver --direct --bindir=b --null-string \"\""
                + " --fields-terminated-by \"\\t\" --columns id,city --where id>2 --verbose"
                + " --verbose -- --default-character-set=latin1")
            .succeeded();

    assertThat(Files.readString(out.resolve("part-m-00000"))).isEqualTo("3\tPune\n4\t\n");
    assertThat(run.err())
        .contains(
            "ignored: --direct, --bindir.",
            "ignored: --driver, -libjars.",
            "queuename",
            "first value holds",
            "after --");
  }

  @Test
  void aValueMayLookLikeAnOption() throws Exception {
    load("--table orders --columns city --incremental append --check-column id --last-value -5"
            + " --null-string=-m")
        .succeeded();

    assertThat(Output.lines(out)).containsExactly("-m", "Lima", "Oslo", "Pune");
  }

  @Test
  void codegenDoesNothingAndSaysSo() {
    assertThat(
            Ladle.run("codegen", database.login(), "--table", "orders", "--bindir", out)
                .succeeded()
                .err())
        .contains("not needed");
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r", " \t\n\n"})
  void anOptionsFileCanNameTheTool(String lineEnd) throws Exception {
    Path file =
        Files.writeString(
            directory.resolve("options"),
            "\uFEFF"
                + String.join(
                    lineEnd,
                    "import",
                    "# 订单",
                    "--table",
                    "'orders'",
                    "--where",
                    "id > 0 \\",
                    "  AND city = 'Lima'"));

    Ladle.run("--options-file", file, database.login(), "--target-dir", out).succeeded();

    assertThat(ids()).containsExactly("2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --password s3cr3t | line 1 holds an option and its value
          --password/'s3cr3t | line 2 has a quote at only one end
          --password/s3cr3t\\ | ends in a backslash
          --options-file/s3cr3t | cannot name another
          """)
  void aBadOptionsFileIsRefusedWithoutQuotingIt(String lines, String words) throws Exception {
    Path file = Files.writeString(directory.resolve("options"), lines.replace('/', '\n'));

    assertThat(load("--options-file " + file).misused(words).err()).doesNotContain(TELLTALE);
  }

  @Test
  void verboseWorksFromAnOptionsFile() throws Exception {
    Path file = Files.writeString(directory.resolve("options"), "--verbose\n");

    assertThat(
            Ladle.start(Map.of(), "list-tables", database.login(), "--options-file", file)
                .finish()
                .succeeded()
                .err())
        .contains("Hikari");
  }

  @Test
  void onlyAnOptionThatCouldBeMeantIsSuggested() {
    assertThat(Ladle.run("cat", out, "--zzz").exited(2).err()).doesNotContain("nearest");
    assertThat(Ladle.run("status", out, "--all").exited(2).err()).doesNotContain("nearest");
    load("--tabel orders").misused("The nearest is --table");
  }

  @Test
  void refusesFilesThatAreNotShortText() throws Exception {
    Path wide =
        Files.writeString(directory.resolve("wide"), "--table\norders\n", StandardCharsets.UTF_16);
    Path large = Files.writeString(directory.resolve("large"), "#".repeat(2 << 20));

    load("--options-file " + wide).misused("UTF-8");
    load("--options-file " + large).misused("limit");
    load("--options-file " + directory.resolve("none")).misused("no such file");
    load("--table orders --password-file " + wide).refused("UTF-8");
    load("--table orders --password-file " + large).refused("limit of 4 KiB");
  }

  @ParameterizedTest
  @ValueSource(strings = {PASSWORD, PASSWORD + "\n", "\uFEFF" + PASSWORD + "\r\n  \r\n"})
  void aPasswordFileMayEndItsLine(String contents) throws Exception {
    Ladle.run(
            "import",
            asUser(),
            "--password-file",
            Files.writeString(directory.resolve("pw"), contents))
        .succeeded();

    assertThat(Output.lines(out)).isEqualTo(ORDERS);
  }

  @Test
  void aSpaceInAPasswordFileCountsAndIsPointedOut() throws Exception {
    Path file = Files.writeString(directory.resolve("pw"), PASSWORD + " \n");

    Ladle.run("import", asUser(), "--password-file", file)
        .refused("white space", "refused the login");
  }

  @Test
  void readsDriverSettingsFromAFile() throws Exception {
    database.execute("CREATE TABLE t (flag TINYINT(1)); INSERT INTO t VALUES (2)");
    Path file =
        Files.writeString(
            directory.resolve("driver.properties"), "\uFEFFtinyInt1isBit = false \r\n");

    load("--table t --connection-param-file " + file).succeeded();

    assertThat(Output.lines(out)).containsExactly("2");
  }

  @Test
  void findsAPasswordByItsAlias() throws Exception {
    String setting = CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH;
    Configuration site = new Configuration();
    site.set(setting, "localjceks://file" + directory.resolve("vault.jceks"));
    CredentialProvider vault = CredentialProviderFactory.getProviders(site).get(0);
    vault.createCredentialEntry("shop.password", PASSWORD.toCharArray());
    vault.flush();
    List<Object> command =
        List.of("import", "-D" + setting + "=" + site.get(setting), asUser(), "--password-alias");

    Ladle.run(command, "other").refused("alias 'other'");
    Ladle.run(command, "shop.password").succeeded();

    assertThat(Output.lines(out)).isEqualTo(ORDERS);
  }

  @Test
  void noPasswordReachesALogOrAFile() throws Exception {
    List<Object> user = asUser();
    String url = database.url() + "?password=" + URLEncoder.encode(PASSWORD, UTF_8);
    Map<String, String> jobs = Map.of("LADLE_JOBS_DIR", directory.resolve("jobs").toString());
    List<Ladle.Run> runs =
        List.of(
            // Only a process of its own shows what the libraries log.
            Ladle.start(Map.of(), "import", "--verbose", "--as-parquetfile", "--connect", url, user)
                .finish()
                .succeeded(),
            Ladle.start(Map.of(), "import", "--verbose", "--connect", url + "x", user)
                .finish()
                .exited(1),
            Ladle.run("import", "--verbose", user, "--password", TELLTALE, "--password", PASSWORD)
                .exited(1),
            Ladle.run("import", "--verbose", user, "--pasword=" + PASSWORD).exited(2),
            Ladle.run("import", "--verbose", user, "--pasword", PASSWORD).exited(2),
            Ladle.run("import", "--verbose", user, "-p" + PASSWORD).exited(2),
            Ladle.run("import", "--verbose", user, "-P", PASSWORD).exited(2),
            Ladle.run("import", "--verbose", user, "-P" + PASSWORD).exited(2),
            Ladle.run("import", "--verbose", user, "-P=" + PASSWORD).exited(2),
            Ladle.run(
                    "import",
                    "--verbose",
                    "--connect",
                    "jdbc:mysql://u:" + TELLTALE + "@127.0.0.1:port/d",
                    user)
                .exited(2),
            Ladle.runWith(
                    jobs,
                    "job",
                    "--verbose",
                    "--create",
                    "url",
                    "--",
                    "import",
                    "--connect",
                    url,
                    user)
                .succeeded(),
            Ladle.runWith(
                    jobs,
                    "job",
                    "--create",
                    "j",
                    "--",
                    "import",
                    "-D",
                    "fs.s3a.secret.key=" + TELLTALE,
                    user)
                .misused("stores none"),
            Ladle.runWith(
                    jobs,
                    "job",
                    "--create",
                    "j",
                    "--",
                    "import",
                    user,
                    "--password",
                    PASSWORD,
                    "--append",
                    "--as-parquetfile")
                .succeeded(),
            Ladle.runWith(jobs, "job", "--show", "j").succeeded(),
            Ladle.runWith(jobs, "job", "--exec", "j").misused("LADLE_PASSWORD"),
            Ladle.runWith(jobs, "job", "--exec", "j", "--", "--password", PASSWORD).succeeded(),
            Ladle.runWith(
                    Map.of("LADLE_PASSWORD", PASSWORD),
                    "job",
                    "--meta-connect",
                    directory.resolve("jobs"),
                    "--exec",
                    "j")
                .succeeded());

    assertThat(runs).allSatisfy(run -> assertThat(run.out() + run.err()).doesNotContain(TELLTALE));
    assertThat(Output.tree(directory).values()).noneMatch(bytes -> bytes.contains(TELLTALE));
    assertThat(Duck.rows(out)).hasSize(12);
  }
}
