/** The forms that Kubernetes requires of names, label keys and label values. */

const LABEL = '[a-z\\d](?:[a-z\\d-]*[a-z\\d])?';

const DNS_LABEL = new RegExp(`^${LABEL}$`);

const SUBDOMAIN = new RegExp(`^${LABEL}(?:\\.${LABEL})*$`);

const LABEL_VALUE = /^[A-Za-z\d](?:[\w.-]*[A-Za-z\d])?$/;

export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && DNS_LABEL.test(text);
}

export function isSubdomain(text: string): boolean {
  return text.length <= 253 && SUBDOMAIN.test(text);
}

export function isLabelValue(text: string): boolean {
  return text === '' || (text.length <= 63 && LABEL_VALUE.test(text));
}

export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf('/');
  return (
    slash < text.length - 1 && isLabelValue(text.slice(slash + 1)) && (slash < 0 || isSubdomain(text.slice(0, slash)))
  );
}
