// The harness's way to the explorer. native_library.cpp has these native methods, and kernel/rounds.hpp the requests.
package fastlock.harness;

import java.nio.charset.StandardCharsets;

final class Explorer {
  static final int REACHED = 2; // Notes a text, and goes on.
  static final int CUE = 16;
  static final int ARRIVE = 17;
  static final int RELEASE = 18;
  static final int BEGIN = 19;
  static final int OUTCOME = 20;
  static final int FAILURE = 21;
  static final int REFUSAL = 22;

  private static final int LONGEST_TEXT = 4095;
  private static final long BUFFER = buffer();

  private Explorer() {}

  static native long mark(long request, long argument);

  static native void store(long address, long oneByte);

  private static native long load(long address);

  private static native long buffer();

  static String nextCue() {
    mark(CUE, BUFFER);
    int length = 0;
    while (load(BUFFER + length) != 0) length++;
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) bytes[i] = (byte) load(BUFFER + i);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  static void say(int request, String text) {
    byte[] bytes = (text.indexOf(0) < 0 ? text : text.replace("\0", "\\0")).getBytes(StandardCharsets.UTF_8);
    // The start of an outcome could match a row that the whole does not.
    if (request == OUTCOME && bytes.length > LONGEST_TEXT) {
      say(REFUSAL, "an outcome is longer than the limit of 4,095 bytes");
    }
    int length = Math.min(bytes.length, LONGEST_TEXT);
    for (int i = 0; i < length; i++) store(BUFFER + i, bytes[i]);
    store(BUFFER + length, 0);
    mark(request, BUFFER);
  }
}
