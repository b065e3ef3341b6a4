package dev.ladle.cli.sqoop;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the saved jobs in the files of Sqoop's HSQLDB metastore, without starting that database.
 */
public final class SqoopMetastore {
  private static final int MAX_BYTES = 64 << 20;
  private static final String VALUE = "(NULL|'(?:[^']++|'')*+')";
  private static final Pattern INSERT =
      Pattern.compile(
          "INSERT INTO SQOOP_SESSIONS VALUES\\(V,V,V,V\\)"
              .replace("(V,V,V,V", "(" + String.join(",", Collections.nCopies(4, VALUE))));
  private static final Pattern DELETE =
      Pattern.compile(
          "DELETE FROM SQOOP_SESSIONS WHERE JOB_NAME="
              + VALUE
              + " AND PROPNAME="
              + VALUE
              + " AND PROPVAL(?:=| IS )"
              + VALUE
              + " AND PROPCLASS="
              + VALUE);
  private static final Pattern UNICODE = Pattern.compile("\\\\u(\\p{XDigit}{4})");
  private static final Pattern SESSION = Pattern.compile("/\\*C(\\d+)\\*/");

  private final Map<String, Map<String, String>> jobs = new TreeMap<>();

  private SqoopMetastore() {}

  /** Returns each job's properties by its name. Those of Hadoop start with {@code -D}. */
  public static Map<String, Map<String, String>> read(Path place) {
    Path script = scriptIn(place);
    Path log =
        script.resolveSibling(script.getFileName().toString().replaceFirst("script$", "log"));
    SqoopMetastore metastore = new SqoopMetastore();
    metastore.replay(script);
    // The changes since the last clean shutdown, such as the newest last values, are only in the
    // log.

    if (Files.exists(log)) {
      metastore.replay(log);
    }
    metastore.jobs.values().removeIf(properties -> !properties.containsKey("sqoop.tool"));
    return metastore.jobs;
  }

  private static Path scriptIn(Path place) {
    if (Files.isRegularFile(place) && place.toString().endsWith(".script")) {
      return place;
    }
    List<Path> scripts;
    try (Stream<Path> files = Files.list(place)) {
      scripts = files.filter(file -> file.toString().endsWith(".script")).sorted().toList();
    } catch (IOException e) {
      throw new LadleException(
          e,
          "Cannot read --import-sqoop %s. Name the metastore's local directory, such as ~/.sqoop.",
          Storage.reason(e));
    }
    if (scripts.size() != 1) {
      throw new LadleException(
          "%s holds %s whose name ends in .script, and a Sqoop metastore has one. Name its"
              + " directory, such as ~/.sqoop, or that file.",
          place, Words.count(scripts.size(), "file"));
    }
    return scripts.get(0);
  }

  /** A session that has turned autocommit off changes nothing until it commits. */
  private void replay(Path file) {
    Map<String, List<Runnable>> uncommitted = new HashMap<>();
    String session = "";
    int number = 0;
    for (String typed : text(file).lines().toList()) {
      number++;
      Matcher marker = SESSION.matcher(typed);
      boolean switches = marker.lookingAt();
      session = switches ? marker.group(1) : session;
      String line = typed.substring(switches ? marker.end() : 0).strip();
      List<Runnable> waiting = uncommitted.get(session);
      if (line.matches("(INSERT INTO|DELETE FROM) SQOOP_SESSIONS\\b.*")) {
        Runnable change = change(line, file + ", line " + number);
        if (waiting == null) {
          change.run();
        } else {
          waiting.add(change);
        }
      } else if (line.equals("SET AUTOCOMMIT FALSE")
          || (waiting != null && line.equals("ROLLBACK"))) {
        uncommitted.put(session, new ArrayList<>());
      } else if (waiting != null && (line.equals("COMMIT") || line.equals("SET AUTOCOMMIT TRUE"))) {
        waiting.forEach(Runnable::run);
        waiting.clear();
        if (!line.equals("COMMIT")) {
          uncommitted.remove(session);
        }
      }
    }
  }

  private Runnable change(String line, String place) {
    boolean inserts = line.startsWith("INSERT");
    Matcher row = (inserts ? INSERT : DELETE).matcher(line);
    if (!row.matches()) {
      throw new LadleException(
          "%s is cut short or damaged, so a last value could be wrong. Stop Sqoop's jobs, run sqoop"
              + " job --list once, and try again.",
          place);
    }
    Map<String, String> job = jobs.computeIfAbsent(value(row.group(1)), name -> new TreeMap<>());
    String property = (value(row.group(4)).equals("config") ? "-D" : "") + value(row.group(2));
    return inserts && !row.group(3).equals("NULL")
        ? () -> job.put(property, value(row.group(3)))
        : () -> job.remove(property);
  }

  private static String value(String literal) {
    return UNICODE
        .matcher(literal.substring(1, literal.length() - 1).replace("''", "'"))
        .replaceAll(
            code ->
                Matcher.quoteReplacement(
                    String.valueOf((char) Integer.parseInt(code.group(1), 16))));
  }

  private static String text(Path file) {
    try {
      return SmallText.read(Files.newInputStream(file), MAX_BYTES);
    } catch (IOException e) {
      throw new LadleException(
          e,
          "Cannot read %s: %s. It must be a file of Sqoop's metastore.",
          file,
          Storage.reason(e));
    }
  }
}
