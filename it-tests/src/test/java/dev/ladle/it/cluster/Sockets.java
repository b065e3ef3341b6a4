package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows that no test server can be reached from another machine. It reads Linux's /proc. */
final class Sockets {
  private static final String LISTENING = "0A";

  private Sockets() {}

  /** Checks this process and all that it has started. */
  static void assertLoopbackOnly() throws IOException {
    Set<String> ours =
        Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
            .flatMap(process -> openFiles(process).stream())
            .collect(Collectors.toSet());
    List<InetAddress> addresses = new ArrayList<>();
    for (Path table :
        Stream.of("tcp", "tcp6")
            .map(name -> Path.of("/proc/net", name))
            .filter(Files::exists)
            .toList()) {
      for (String line : Files.readAllLines(table)) {
        String[] fields = line.strip().split("\\s+", -1);
        if (fields[3].equals(LISTENING) && ours.contains("socket:[" + fields[9] + "]")) {
          addresses.add(address(fields[1].substring(0, fields[1].indexOf(':'))));
        }
      }
    }
    assertThat(addresses).isNotEmpty().allMatch(InetAddress::isLoopbackAddress);
  }

  private static InetAddress address(String hex) throws UnknownHostException {
    ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < hex.length(); at += 8) {
      bytes.putInt(HexFormat.fromHexDigits(hex, at, at + 8));
    }
    return InetAddress.getByAddress(bytes.array());
  }

  static List<String> openFiles(ProcessHandle process) {
    List<String> targets = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          targets.add(Files.readSymbolicLink(descriptor).toString());
        } catch (IOException expected) {
          // It was closed meanwhile.
        }
      }
    } catch (IOException | UncheckedIOException expected) {
      // The process ended meanwhile.
    }
    return targets;
  }
}
