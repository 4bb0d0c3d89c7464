/* A bar for each setting's speed, with a dot for each run. Speed, not time: a terrible setting is a short bar. */
#include "quote.h"
#include "report.h"
#include "util.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	WIDTH = 900,
	MARGIN = 20,
	BARS_LEFT = 350,
	BARS_WIDTH = 400,
	ROW_HEIGHT = 22,
	BAR_HEIGHT = 14,
	LINE_HEIGHT = 18
};
enum { MAX_ROWS = 24, TITLE_LETTERS = 85, LABEL_LETTERS = 60, ADVICE_LETTERS = 100 };

#define CHOSEN_COLOUR "#2a78c2"
#define DEFAULT_COLOUR "#8a8f98"
#define OTHER_COLOUR "#c5d5e6"

struct chart {
	FILE *out;
	const struct report *report;
	const struct record *record;
	int *rows, row_count, hidden;
	bool has_default;
	double reference;   /* the figure that is drawn as 1x */
	double step, reach; /* of the axis */
	int top, bottom;
};

/* The fastest rows, and always the default and the choice. */
static void choose_rows(struct chart *chart)
{
	int count;
	chart->rows = record_ranking(chart->record, &count);
	for (int i = 0; i < count; i++)
		if (i < MAX_ROWS || chart->rows[i] == DEFAULT_CANDIDATE ||
		    chart->rows[i] == chart->report->search->choice)
			chart->rows[chart->row_count++] = chart->rows[i];
	chart->hidden = count - chart->row_count;
}

static void choose_scale(struct chart *chart)
{
	const struct search *search = chart->report->search;
	chart->has_default = record_is_sound(chart->record, DEFAULT_CANDIDATE);
	int reference = chart->has_default || search->verdict == VERDICT_NONE ? DEFAULT_CANDIDATE : search->choice;
	chart->reference = record_summary(chart->record, reference, PHASES_TIMED).median;
	double fastest = 1;
	for (int i = 0; i < chart->row_count; i++)
		if (record_is_sound(chart->record, chart->rows[i]))
			fastest = fmax(fastest,
				       chart->reference /
					       record_summary(chart->record, chart->rows[i], PHASES_TIMED).lowest);
	/* Three to six steps, each 1, 2 or 5 times a power of ten. */
	double rough = fmin(fastest, 1e100) / 6, power = pow(10, floor(log10(rough)));
	chart->step = power * (rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
	chart->reach = chart->step * ceil(6 * rough / chart->step);
}

static double x_of(const struct chart *chart, double speed)
{
	return BARS_LEFT + BARS_WIDTH * fmin(speed / chart->reach, 1);
}

static void put_text(FILE *out, double x, double y, const char *attributes, const char *text, size_t limit)
{
	fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
	quote_xml(out, text, limit);
	fputs("</text>\n", out);
}

/* A new string of attributes, with a font of at most `size` in which the text fits. The widths suit a wide, bold font.
 */
static char *fit_font(const char *attributes, double size, double room, const char *text, size_t limit)
{
	double ems = 0;
	for (size_t i = 0; i < limit && text[i]; i++)
		ems += isupper((unsigned char)text[i]) ? 0.76 : 0.63;
	return format_text("%s font-size=\"%.1f\"", attributes, ems * size > room ? room / ems : size);
}

static void put_rule(const struct chart *chart, double speed, const char *attributes)
{
	fprintf(chart->out, "<path d=\"M%.1f %dV%d\" %s/>\n", x_of(chart, speed), chart->top - 4, chart->bottom + 4,
		attributes);
}

static void draw_axis(const struct chart *chart)
{
	for (int tick = 0; tick <= lround(chart->reach / chart->step); tick++) {
		char *label = format_text("%gx", tick * chart->step);
		put_rule(chart, tick * chart->step, "stroke=\"#e4e6ea\"");
		put_text(chart->out, x_of(chart, tick * chart->step), chart->bottom + 18, "text-anchor=\"middle\"",
			 label, 16);
		free(label);
	}
	char *caption =
		format_text("speed relative to the %s (%s): bars are medians, dots are runs",
			    chart->has_default ? "default" : "choice", report_source_name(chart->report->source));
	put_text(chart->out, BARS_LEFT + BARS_WIDTH / 2.0, chart->bottom + 38,
		 "text-anchor=\"middle\" fill=\"#5b6069\"", caption, ADVICE_LETTERS);
	free(caption);
}

static void draw_headings(const struct chart *chart)
{
	static const char style[] = "text-anchor=\"end\" fill=\"#5b6069\"";
	put_text(chart->out, BARS_LEFT - 10, chart->top - 8, style, "setting", LABEL_LETTERS);
	put_text(chart->out, BARS_LEFT + BARS_WIDTH + 55, chart->top - 8, style, "speed-up", LABEL_LETTERS);
	put_text(chart->out, WIDTH - MARGIN, chart->top - 8, style, "median", LABEL_LETTERS);
}

static void draw_bar(const struct chart *chart, int candidate, double middle, const char *weight)
{
	double median = record_summary(chart->record, candidate, PHASES_TIMED).median,
	       speed = chart->reference / median;
	const char *colour = candidate == DEFAULT_CANDIDATE ? DEFAULT_COLOUR : OTHER_COLOUR;
	fprintf(chart->out, "<rect x=\"%d\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", BARS_LEFT,
		middle - BAR_HEIGHT / 2.0, x_of(chart, speed) - BARS_LEFT, BAR_HEIGHT,
		candidate == chart->report->search->choice ? CHOSEN_COLOUR : colour);
	for (int i = 0; i < chart->record->trial_count; i++) {
		const struct trial *trial = &chart->record->trials[i];
		if (trial->candidate == candidate && trial->phase & PHASES_TIMED && trial->outcome == TRIAL_OK)
			fprintf(chart->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill-opacity=\"0.7\"/>\n",
				x_of(chart, chart->reference / trial->value), middle);
	}
	char *ratio = format_text("%.2fx", speed), *figure = report_figure(chart->report->source, median);
	put_text(chart->out, BARS_LEFT + BARS_WIDTH + 55, middle + 4, weight, ratio, 8);
	put_text(chart->out, WIDTH - MARGIN, middle + 4, weight, figure, 12);
	free(figure);
	free(ratio);
}

static void draw_row(const struct chart *chart, int row)
{
	const struct search *search = chart->report->search;
	int index = chart->rows[row];
	const struct candidate *candidate = &chart->record->candidates[index];
	double middle = chart->top + ROW_HEIGHT * (row + 0.5);
	const char *weight =
		index == search->choice ? "text-anchor=\"end\" font-weight=\"bold\"" : "text-anchor=\"end\"";
	char *label = setting_describe(search->space, &candidate->setting, true);
	char *font = fit_font(weight, 12, BARS_LEFT - MARGIN, label, LABEL_LETTERS);
	put_text(chart->out, BARS_LEFT - 10, middle + 4, font, label, LABEL_LETTERS);
	free(font);
	free(label);
	if (candidate->fault < 0)
		draw_bar(chart, index, middle, weight);
	else
		put_text(chart->out, BARS_LEFT + 6, middle + 4, "fill=\"#b3261e\"",
			 chart->record->trials[candidate->fault].problem, 70);
}

/* Breaks the advice into lines at spaces, draws them if there is somewhere to, and returns how many there are. */
static int draw_advice(FILE *out, const char *advice)
{
	int lines = 0;
	for (; *advice; advice += strspn(advice, " "), lines++) {
		size_t length = strnlen(advice, ADVICE_LETTERS);
		const char *space = advice[length] ? memrchr(advice, ' ', length) : NULL;
		char *line = format_text("%.*s", (int)(space ? (size_t)(space - advice) : length), advice);
		if (out)
			put_text(out, MARGIN, 54 + LINE_HEIGHT * lines, "font-size=\"13\"", line, ADVICE_LETTERS + 1);
		advice += strlen(line);
		free(line);
	}
	return lines;
}

void report_plot(FILE *out, const struct report *report)
{
	struct chart chart = {.out = out, .report = report, .record = &report->search->record};
	char *title = report_title(report), *advice = report_advice(report);
	choose_rows(&chart);
	choose_scale(&chart);
	chart.top = 58 + ROW_HEIGHT + LINE_HEIGHT * draw_advice(NULL, advice);
	chart.bottom = chart.top + ROW_HEIGHT * chart.row_count;
	int height = chart.bottom + 54;

	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
		"font-family=\"sans-serif\" font-size=\"12\" fill=\"#1d2129\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
		WIDTH, height, WIDTH, height);
	char *font = fit_font("font-weight=\"bold\"", 15, WIDTH - 2 * MARGIN, title, TITLE_LETTERS);
	put_text(out, MARGIN, 30, font, title, TITLE_LETTERS);
	free(font);
	draw_advice(out, advice);
	if (report->search->verdict != VERDICT_NONE)
		draw_axis(&chart);
	draw_headings(&chart);
	for (int row = 0; row < chart.row_count; row++)
		draw_row(&chart, row);
	if (chart.has_default)
		put_rule(&chart, 1, "stroke=\"#5b6069\" stroke-dasharray=\"3 3\"");
	if (chart.hidden) {
		char *note = format_text("and %d more", chart.hidden);
		put_text(out, BARS_LEFT - 30, chart.bottom + 18, "text-anchor=\"end\" fill=\"#5b6069\"", note,
			 LABEL_LETTERS);
		free(note);
	}
	fputs("</svg>\n", out);
	free(chart.rows);
	free(advice);
	free(title);
}
