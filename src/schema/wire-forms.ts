import { META, reference, type Schema } from './model.js';

const TIME: Schema = { type: 'string', format: 'date-time' };
const ANY_OBJECT: Schema = { type: 'object', values: { type: 'any' } };
export const INT_OR_STRING: Schema = { type: 'union', options: [{ type: 'integer' }, { type: 'string' }] };

function either(...options: Schema[]): Schema {
  return { type: 'union', options };
}

function jsonSchemaForms(module: string): Record<string, Schema> {
  const props = reference(`${module}.JSONSchemaProps`);
  return {
    [`${module}.JSON`]: { type: 'any' },
    [`${module}.JSONSchemaPropsOrArray`]: either(props, { type: 'array', items: props }),
    [`${module}.JSONSchemaPropsOrBool`]: either(props, { type: 'boolean' }),
    [`${module}.JSONSchemaPropsOrStringArray`]: either(props, { type: 'array', items: { type: 'string' } }),
  };
}

/** Types that write their own JSON. Neither their Go declaration nor their OpenAPI schema says what it looks like. */
export const WIRE_FORMS: Readonly<Record<string, Schema>> = {
  'apimachinery/api/resource.Quantity': either({ type: 'string' }, { type: 'number' }),
  'apimachinery/util/intstr.IntOrString': INT_OR_STRING,
  'apimachinery/runtime.RawExtension': { type: 'any' },
  [`${META}.Time`]: TIME,
  [`${META}.MicroTime`]: TIME,
  [`${META}.Duration`]: { type: 'string', format: 'duration' },
  [`${META}.GroupVersion`]: { type: 'string' },
  [`${META}.FieldsV1`]: ANY_OBJECT,
  ...jsonSchemaForms('api/apiextensions/v1'),
  ...jsonSchemaForms('api/apiextensions/v1beta1'),
};
