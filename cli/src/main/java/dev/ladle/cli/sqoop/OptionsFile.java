package dev.ladle.cli.sqoop;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;

/** Sqoop's {@code --options-file}. No error quotes a line, since it could be a password. */
public final class OptionsFile {
  public static final String OPTION = "--options-file";
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern OPTION_AND_VALUE =
      Pattern.compile("(--[a-z][a-z-]*|-[mDe]|-conf|-fs)[ \t].*");

  private OptionsFile() {}

  /** Returns the arguments, with each file's contents in its place. */
  public static List<String> expand(List<String> arguments) {
    List<String> expanded = new ArrayList<>();
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      if (argument.equals(OPTION)) {
        expanded.addAll(read(rest.hasNext() ? rest.next() : ""));
      } else if (argument.startsWith(OPTION + "=")) {
        expanded.addAll(read(argument.substring(OPTION.length() + 1)));
      } else {
        expanded.add(argument);
      }
    }
    return expanded;
  }

  private static List<String> read(String file) {
    List<String> arguments = new ArrayList<>();
    StringBuilder argument = new StringBuilder();
    List<String> lines = text(file).lines().map(String::trim).toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.endsWith("\\") && !line.startsWith("#")) {
        argument.append(line, 0, line.length() - 1);
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        arguments.add(argument(argument.append(line).toString(), file + ", line " + (i + 1)));
        argument.setLength(0);
      }
    }
    if (!argument.isEmpty()) {
      throw new UsageException(
          file
              + " ends in a backslash, which continues a line. Remove it, or put quotes around the"
              + " argument.");
    }
    return arguments;
  }

  private static String argument(String line, String place) {
    if (line.equals(OPTION)) {
      throw new UsageException(
          place + ": one options file cannot name another. Give both on the command line.");
    }
    if (OPTION_AND_VALUE.matcher(line).matches()) {
      throw new UsageException(
          place + " holds an option and its value. Put each on a line of its own.");
    }
    for (String quote : List.of("'", "\"")) {
      if (line.length() > 1 && line.startsWith(quote) && line.endsWith(quote)) {
        return line.substring(1, line.length() - 1);
      }
      long quotes =
          line.replace("\\" + quote, "").chars().filter(c -> c == quote.charAt(0)).count();
      if ((line.startsWith(quote) || line.endsWith(quote)) && quotes % 2 == 1) {
        throw new UsageException(
            place
                + " has a quote at only one end. Put a pair of quotes around the whole argument.");
      }
    }
    return line;
  }

  private static String text(String file) {
    if (file.isEmpty()) {
      throw new UsageException(OPTION + " needs the name of a local file. Add it.");
    }
    try {
      return SmallText.read(Files.newInputStream(Path.of(file)), MAX_BYTES);
    } catch (IOException e) {
      throw new UsageException(
          "Cannot read %s %s: %s. It must be a local text file with one argument on each line.",
          OPTION, file, Storage.reason(e));
    }
  }
}
