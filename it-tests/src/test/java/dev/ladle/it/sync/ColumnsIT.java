package dev.ladle.it.sync;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Columns that are left out, masked, renamed or added. */
class ColumnsIT {
  private static final String PHONE = "+49 170 5551234";
  private static final String SECRET = "0123456789abcdef0123456789abcdef";
  @TempDir Path root;
  @TempDir Path home;
  private Nightly table;
  private List<Object> key;

  @BeforeEach
  void create() throws Exception {
    table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), phone VARCHAR(20), card BIGINT,"
                + " tmp_a INT, u DATETIME, KEY (u)); INSERT INTO t VALUES (1, 'Anna', '"
                + PHONE
                + "', 4111222233334444, 1, '2024-02-01'), (2, 'Bert', NULL, 12, 2, '2024-02-01')");
    key = List.of("--mask-key-file", Files.writeString(home.resolve("mask.key"), SECRET + "\n"));
  }

  private static String hash(String value) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
    return HexFormat.of().formatHex(mac.doFinal(value.getBytes(UTF_8)));
  }

  private Ladle.Run verify(Object... more) {
    return Ladle.run(
        "verify", table.db().login(), "--table", "t", "--warehouse-dir", root, List.of(more));
  }

  @Test
  void everyChoiceHoldsThroughANightAndAVerification() throws Exception {
    List<Object> choices =
        List.of(
            key,
            "--mask",
            "phone=hash,card=last4",
            "--mask",
            "name=null",
            "--exclude-columns",
            "tmp_*",
            "--rename-column",
            "id=person",
            "--add-column",
            "region='eu'",
            "--add-column",
            "next=id + 1",
            "--deletes",
            "drop",
            "--verify");
    table
        .loaded(choices)
        .execute(
            "INSERT INTO t VALUES (3, 'Cleo', '"
                + PHONE
                + "', 5500666677778888, 3, '2024-03-01'); DELETE FROM t WHERE id = 2");
    table.sync(Nightly.FIRST, choices).succeeded();
    assertThat(
            Duck.rows(table.snapshot(Nightly.FIRST), "SELECT * EXCLUDE (u) FROM t ORDER BY person"))
        .containsExactly(
            "1|NULL|" + hash(PHONE) + "|****4444|eu|2", "3|NULL|" + hash(PHONE) + "|****8888|eu|4");
    verify(key).succeeded();
    table.execute("UPDATE t SET phone = '+49 170 5559999' WHERE id = 1");
    Ladle.Run found = verify(key, "--verbose").exited(3);
    assertThat(found.out() + found.err()).doesNotContain("555", SECRET);
    verify(key, "--repair").succeeded();
    assertThat(Duck.rows(table.snapshot(Nightly.FIRST), "SELECT phone FROM t WHERE person = 1"))
        .containsExactly(hash("+49 170 5559999"));
  }

  @Test
  void noFileHoldsAClearValueOrTheKey() throws Exception {
    List<Object> masks = List.of(key, "--mask", "phone=hash,name=null", "--as-textfile");
    table
        .loaded(masks)
        .execute("UPDATE t SET u = '2024-03-01'")
        .sync(Nightly.FIRST, masks)
        .succeeded();
    for (String file : table.files()) {
      if (Files.isRegularFile(root.resolve(file))) {
        assertThat(root.resolve(file)).content(ISO_8859_1).doesNotContain(PHONE, "Anna", SECRET);
      }
    }
    assertThat(Ladle.run("cat", table.snapshot(Nightly.FIRST)).out())
        .contains(hash(PHONE).substring(0, 20));
  }

  @Test
  void anotherKeyOrARemovedMaskStopsTheRun() throws Exception {
    table.loaded(key, "--mask", "phone=hash");
    table.sync(Nightly.FIRST, "--unset=mask").refused("phone was masked", "--full");
    Files.writeString(home.resolve("mask.key"), "another-secret-of-enough-length-here");
    table.sync(Nightly.FIRST, key, "--mask", "phone=hash").refused("another key");
    assertThat(table.snapshot(Nightly.FIRST)).doesNotExist();
    table
        .sync(Nightly.FIRST, key, "--mask", "phone=hash", "--full", "--allow-discard", "--verify")
        .succeeded();
  }

  @Test
  void aMistypedMaskIsRefusedBeforeAnythingIsWritten() throws Exception {
    table.sync(Nightly.EVE, "--mask", "fone=null").refused("--mask", "fone");
    table.sync(Nightly.EVE, "--mask", "phone=blur").misused("hash", "last4");
    table.sync(Nightly.EVE, "--mask", "phone=hash").misused("--mask-key-file");
    assertThat(table.snapshot(Nightly.EVE)).doesNotExist();
  }

  @Test
  void aLaterMaskOrExclusionCleansTheSnapshotAndWarnsOfTheOlderPartitions() throws Exception {
    table.loaded(Nightly.KEEP).execute("DELETE FROM t WHERE id = 1");
    assertThat(
            table
                .sync(Nightly.FIRST, key, "--mask", "phone=hash", "--exclude-columns", "card")
                .succeeded()
                .err())
        .contains("phone, card", "erase --clear-values", "[clear-values]");
    assertThat(Duck.rows(table.snapshot(Nightly.FIRST), "SELECT * EXCLUDE (u) FROM t ORDER BY id"))
        .containsExactly("1|Anna|" + hash(PHONE) + "|1", "2|Bert|NULL|2");
  }

  @Test
  void aNewColumnIsIgnoredUntilItIsAskedFor() throws Exception {
    table
        .loaded("--new-columns", "ignore")
        .execute("ALTER TABLE t ADD passport VARCHAR(9) DEFAULT 'X1'");
    for (String day : List.of(Nightly.FIRST, Nightly.SECOND)) {
      assertThat(table.sync(day, "--new-columns", "ignore", "--verify").succeeded().err())
          .contains("passport", "[new-column-ignored]");
      assertThat(Nightly.manifest(table.snapshot(day)).get("columns").toString())
          .doesNotContain("passport");
    }
    table.sync(Nightly.THIRD, "--new-columns=add").succeeded();
    assertThat(Duck.rows(table.snapshot(Nightly.THIRD), "SELECT passport FROM t"))
        .containsExactly("X1", "X1");
  }

  @Test
  void aMaskedKeyStillMergesAndDropsRows() throws Exception {
    List<Object> masks = List.of(key, "--mask", "id=hash", "--deletes", "drop", "--verify");
    table
        .loaded(masks)
        .execute("DELETE FROM t WHERE id = 1; UPDATE t SET name = 'Berta', u = '2024-03-01'");
    table.sync(Nightly.FIRST, masks).succeeded();
    assertThat(table.names(Nightly.FIRST)).containsExactly(hash("2") + "|Berta");
  }

  @ParameterizedTest
  @CsvSource({
    "--mask=name=last4,--mask=alias=last4",
    "--exclude-columns=name,--exclude-columns=alias"
  })
  void aHiddenColumnThatTheSourceRenamesIsNotCopiedInClear(String option, String added)
      throws Exception {
    Nightly table = Nightly.ofThreeRows(root.resolve("w")).loaded(option);
    table.execute("ALTER TABLE t RENAME COLUMN name TO alias");
    table.sync(Nightly.FIRST, option).refused("name", "alias", "in clear");
    assertThat(table.snapshot(Nightly.FIRST)).doesNotExist();
    table.sync(Nightly.FIRST, option, added).succeeded();
    assertThat(
            Ladle.run("cat", table.snapshot(Nightly.FIRST), "--format", "jsonl").succeeded().out())
        .contains("\"id\"")
        .doesNotContain("\"a\"");
  }

  @Test
  void aHiddenColumnThatIsDroppedCanBeTakenOutOfItsOption() throws Exception {
    Nightly table = Nightly.ofThreeRows(root.resolve("w")).loaded("--mask=name=last4");
    table.execute("ALTER TABLE t DROP COLUMN name, ADD COLUMN n INT DEFAULT 7");
    table.sync(Nightly.FIRST, "--unset=mask", "--verify").succeeded();
    assertThat(Duck.rows(table.snapshot(Nightly.FIRST), "SELECT DISTINCT n FROM t"))
        .containsExactly("7");
  }

  @Test
  void theCommandInTheWarningClearsAnOlderPartition() throws Exception {
    Nightly table = Nightly.ofThreeRows(root.resolve("w")).loaded();
    String err =
        table
            .sync(Nightly.FIRST, "--mask=name=last4", "--add-column=n=UPPER(name)")
            .succeeded()
            .err();
    assertThat(err).contains("n is computed from the clear values of name");
    Ladle.run(
            List.of(err.replaceFirst("(?s).*ladle (erase \\S+)\\..*", "$1").split(" ", -1)),
            "--table",
            "t",
            "--warehouse-dir",
            table.root())
        .succeeded();
    assertThat(table.names(Nightly.EVE)).containsExactly("1|****", "2|****", "3|****");
    assertThat(table.names(Nightly.FIRST)).containsExactly("1|****", "2|****", "3|****");
  }
}
