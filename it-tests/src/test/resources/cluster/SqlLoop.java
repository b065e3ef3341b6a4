import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/** The engine's end of SqlSession: statements on standard input, rows on standard output. */
final class SqlLoop {
  interface Engine {
    List<Object[]> run(String sql) throws Exception;
  }

  static void serve(Engine engine) throws IOException {
    DataInputStream in = new DataInputStream(System.in);
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    while (true) {
      String sql;
      try {
        sql = in.readUTF();
      } catch (EOFException closed) {
        System.exit(0);
        return;
      }
      try {
        write(engine.run(sql), out);
      } catch (Exception | LinkageError e) {
        e.printStackTrace();
        out.writeInt(-1);
        write(e.toString(), out);
      }
      out.flush();
    }
  }

  private static void write(List<Object[]> rows, DataOutputStream out) throws IOException {
    out.writeInt(rows.size());
    for (Object[] row : rows) {
      out.writeInt(row.length);
      for (Object value : row) {
        write(value instanceof byte[] ? hex((byte[]) value) : Objects.toString(value, null), out);
      }
    }
  }

  private static void write(String text, DataOutputStream out) throws IOException {
    byte[] bytes = text == null ? new byte[0] : text.getBytes("UTF-8");
    out.writeInt(text == null ? -1 : bytes.length);
    out.write(bytes);
  }

  private static String hex(byte[] bytes) {
    StringBuilder hex = new StringBuilder();
    for (byte each : bytes) {
      hex.append(String.format("%02X", each));
    }
    return hex.toString();
  }
}
