package dev.ladle.spark;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** Objects over a Unix socket, which lies in a directory that only this user can enter. */
final class Channel implements Closeable {
  private final SocketChannel socket;
  private final ObjectOutputStream out;
  private final ObjectInputStream in;

  Channel(SocketChannel socket) throws IOException {
    this.socket = socket;
    out = new ObjectOutputStream(new BufferedOutputStream(Channels.newOutputStream(socket)));
    out.flush();
    in = new ObjectInputStream(new BufferedInputStream(Channels.newInputStream(socket)));
  }

  void send(Object message) throws IOException {
    out.writeObject(message);
    out.reset();
    out.flush();
  }

  Object receive() throws IOException {
    try {
      return in.readObject();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
