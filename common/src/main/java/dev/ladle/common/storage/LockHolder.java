package dev.ladle.common.storage;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text inside a lock file: who holds it, since when. */
final class LockHolder {
  private static final Pattern TEXT =
      Pattern.compile("process (\\d+) on (\\S+) since (\\S+) \\(pid space (\\S*)\\)");

  private LockHolder() {}

  static String thisProcess() {
    return "process "
        + ProcessHandle.current().pid()
        + " on "
        + host()
        + " since "
        + Instant.now()
        + " (pid space "
        + pidSpace()
        + ")";
  }

  /** True only when the holder is known to be gone. */
  static boolean diedOnThisHost(String text) {
    Matcher holder = TEXT.matcher(text);
    return holder.matches()
        && holder.group(2).equals(host())
        && holder.group(4).equals(pidSpace())
        && ProcessHandle.of(Long.parseLong(holder.group(1))).isEmpty();
  }

  static LadleException refusal(Location lock, String text, String whenDead) {
    return new LadleException(
        "Another run holds the lock %s: %s. Let it finish, or stop it, and run again.%s",
        lock,
        text.isEmpty() ? "it is just starting" : text.replaceFirst(" \\(pid.*", ""),
        whenDead);
  }

  // Containers can share a host name and still not see each other's processes.
  private static String pidSpace() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/ns/pid")).toString();
    } catch (IOException e) {
      return "";
    }
  }

  private static String host() {
    try {
      // Unlike InetAddress, this never waits for a name server.
      return Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    } catch (IOException notLinux) {
      try {
        return InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException e) {
        return "unknown-host-" + UUID.randomUUID();
      }
    }
  }

  static LadleException takenOver(Location lock) {
    return new LadleException(
        "Another run took over the lock "
            + lock
            + ", so this one published nothing more. Run again once it has finished.");
  }
}
