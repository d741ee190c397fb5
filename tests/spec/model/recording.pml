/* One connection of a real transcript, as recordings.py writes it, and how far a run has got in it.
 *
 * A run may take the next input once it has made all the outputs that came before that input, and
 * may only make the output that comes next. An assertion fails as soon as it has made them all.
 */

#define MOST 65536
hidden int inputs[MOST], lines[MOST], outputs[MOST];
int inputs_taken, lines_told, outputs_made;

/* Each item is four numbers. A list ends with an item of zeros. */
#define KIND(list, index)  list[4 * index]
#define VALUE(list, index) list[4 * index + 1]
#define IS_READY(list, index) (KIND(list, index) && outputs_made >= list[4 * index + 2] \
    && lines_told - (line != 0) >= list[4 * index + 3])

inline read_recording() {
    c_code {
        FILE *file = fopen(getenv("RECORDING"), "rb");
        int *lists[] = {inputs, lines, outputs}, list, length;
        for (list = 0; list < 3; list++) {
            fread(&length, sizeof(int), 1, file);
            fread(lists[list], sizeof(int), length, file);
        }
        fclose(file);
    }
}

proctype Finisher() { !KIND(outputs, outputs_made) -> assert(false) }
