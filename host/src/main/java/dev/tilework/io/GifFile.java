package dev.tilework.io;

import dev.tilework.io.ImageFile.Decoded;
import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.awt.image.WritableRaster;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageReader;
import javax.imageio.metadata.IIOMetadata;
import org.w3c.dom.Element;

/** Reads a GIF at its full size. A frame may cover only a part of the picture, and ImageIO's reader gives only that part. */
final class GifFile {
    private static final int INTERLACED = 0x40;

    private GifFile() {}

    static Decoded decode(ImageInput input, ImageReader reader) throws IOException {
        ImageFile.checkHeader(input, reader);
        Element screen = element(reader.getStreamMetadata(), "LogicalScreenDescriptor");
        Element place = element(reader.getImageMetadata(0), "ImageDescriptor");
        int left = number(place, "imageLeftPosition");
        int top = number(place, "imageTopPosition");
        int width = Math.max(number(screen, "logicalScreenWidth"), left + reader.getWidth(0));
        int height = Math.max(number(screen, "logicalScreenHeight"), top + reader.getHeight(0));
        ImageFile.requireWithinLimit(input, width, height);
        ImageFile.requireHeap(input, (long) width * height);
        boolean lowAndInterlaced =
                reader.getHeight(0) <= 4 && Boolean.parseBoolean(place.getAttribute("interlaceFlag"));
        BufferedImage frame = lowAndInterlaced ? readLowFrame(input, reader) : reader.read(0);
        boolean whole = frame.getWidth() == width && frame.getHeight() == height;
        return new Decoded(whole ? frame : placed(frame, left, top, width, height), Orientation.UPRIGHT);
    }

    /**
     * The reader loses rows of an interlaced frame that is too low to have all four passes. So this reads the frame as a
     * plain one, whose rows then come in the order 0, 2, 1, 3.
     */
    private static BufferedImage readLowFrame(ImageInput input, ImageReader reader) throws IOException {
        // The reader has stopped after the frame's flags and its own palette, if it has one.
        Element palette = element(reader.getImageMetadata(0), "LocalColorTable");
        long flags =
                input.getStreamPosition() - 1 - (palette == null ? 0 : 3L * number(palette, "sizeOfLocalColorTable"));
        input.seek(flags);
        input.patch(flags, input.readUnsignedByte() & ~INTERLACED);
        input.rewind();
        reader.setInput(input, false, true);
        BufferedImage frame = reader.read(0);
        if (frame.getHeight() > 2) {
            int width = frame.getWidth();
            int[] second = frame.getRaster().getPixels(0, 2, width, 1, new int[width]);
            int[] third = frame.getRaster().getPixels(0, 1, width, 1, new int[width]);
            frame.getRaster().setPixels(0, 1, width, 1, second);
            frame.getRaster().setPixels(0, 2, width, 1, third);
        }
        return frame;
    }

    private static BufferedImage placed(BufferedImage frame, int left, int top, int width, int height) {
        IndexColorModel palette = (IndexColorModel) frame.getColorModel();
        WritableRaster picture = frame.getRaster().createCompatibleWritableRaster(width, height);
        int[] background = new int[width];
        Arrays.fill(background, Math.max(palette.getTransparentPixel(), 0));
        for (int y = 0; y < height; y++) {
            picture.setPixels(0, y, width, 1, background);
        }
        picture.setRect(left, top, frame.getRaster());
        return new BufferedImage(palette, picture, false, null);
    }

    private static Element element(IIOMetadata metadata, String name) {
        Element root = (Element) metadata.getAsTree(metadata.getNativeMetadataFormatName());
        return (Element) root.getElementsByTagName(name).item(0);
    }

    private static int number(Element element, String attribute) {
        return Integer.parseInt(element.getAttribute(attribute));
    }
}
