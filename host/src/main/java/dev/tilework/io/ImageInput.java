package dev.tilework.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.NavigableMap;
import java.util.TreeMap;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.ImageInputStreamImpl;
import javax.imageio.stream.MemoryCacheImageInputStream;

/**
 * An image file's bytes, as ImageIO reads them, with no cache on disk. Its readers throw the same exception for a short file, a
 * damaged one and a broken connection, so this notes which it was.
 */
final class ImageInput extends ImageInputStreamImpl {
    interface Bytes {
        /** Reads {@code length} bytes, or fewer if they end first, and returns their count. */
        int read(long position, byte[] into, int offset, int length) throws IOException;
    }

    private final String source;
    private final Bytes bytes;
    private final NavigableMap<Long, Byte> patches = new TreeMap<>();
    private boolean ranOut;
    private IOException failure;

    ImageInput(String source, Bytes bytes) {
        this.source = source;
        this.bytes = bytes;
    }

    static ImageInput of(String source, SeekableByteChannel file) throws IOException {
        long size = file.size();
        return new ImageInput(source, (position, into, offset, length) -> {
            ByteBuffer buffer = ByteBuffer.wrap(into, offset, length);
            file.position(Math.min(position, size));
            int count = 0;
            while (buffer.hasRemaining() && count >= 0) {
                count = file.read(buffer);
            }
            return buffer.position() - offset;
        });
    }

    static ImageInput of(String source, InputStream in) {
        ImageInputStream cache = new MemoryCacheImageInputStream(in);
        return new ImageInput(source, (position, into, offset, length) -> {
            cache.seek(position);
            return Math.max(cache.read(into, offset, length), 0);
        });
    }

    TensorFileException bad(String why) {
        return new TensorFileException(source, why);
    }

    /** Makes later reads see another byte at this position. */
    void patch(long position, int value) {
        patches.put(position, (byte) value);
    }

    /** Goes back to the first byte, and forgets that any read ran out. */
    void rewind() throws IOException {
        seek(0);
        ranOut = false;
    }

    /** Whether a read has asked for bytes past the end. */
    boolean ranOut() {
        return ranOut;
    }

    /** Throws again what the disk or the caller's stream threw, if anything. That is no fault of the content. */
    void rethrowFailure() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        bitOffset = 0;
        int count;
        try {
            count = bytes.read(streamPos, into, offset, length);
        } catch (IOException e) {
            failure = e;
            throw e;
        }
        // A short result means that the file is cut off, unless the read was large and may only have been filling a
        // buffer.
        ranOut |= count < length && (count == 0 || length <= Long.BYTES);
        if (count == 0 && length > 0) {
            return -1;
        }
        patches.subMap(streamPos, streamPos + count)
                .forEach((position, value) -> into[offset + (int) (position - streamPos)] = value);
        streamPos += count;
        return count;
    }

    /** Does nothing. Readers discard what they have read, but we read the start of the file again after them. */
    @Override
    public void flushBefore(long position) {}
}
